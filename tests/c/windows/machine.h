/* Included first in a program, this gives its OpenCL.dll a machine of the test's making: Wine has no display drivers
 * or app packages, and one registry for all tests. It replaces the DLL's imports before `main`, and prints what the DLL
 * tells the debugger.
 *
 * machine.txt, in UTF-8, has a line for each fact. `-` is no library, and `$VALUE` is OpenCLDriverName unless the
 * library starts with `wow:`.
 *
 *   Vendors NUMBER|text LIBRARY            a value of the Khronos key of that name; also Layers
 *   adapter sz|multi LIBRARY               a display adapter with `$VALUE`, as the graphics kernel reports it
 *   dxgi INDEX -                           the next adapter in DXGI's order
 *   display ready|restart|stopped LIBRARY  a display device with `$VALUE`; `multi` is ready, with a list of strings
 *   component|monitor STATE LIBRARY        a child of the last display device
 *   package - FOLDER                       where OpenCLOn12 is installed
 *   system - FOLDER                        System32
 *   directory - FOLDER                     the working directory
 *   wow64 1 -                              the program is 32-bit, and Windows is not
 *   integrity LEVEL -                      the process has this level, and is not under Wine
 */
#define _WIN32_WINNT 0x0A00
#define COBJMACROS
#define CONST_VTABLE
#include <windows.h>

#include <cfgmgr32.h>
#include <dxgi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

typedef struct {
    wchar_t kind[16], detail[16], path[512];
    const wchar_t *value_name;
} fact;

static fact facts[64];
static int fact_count;

#define IS(text, word) (!wcscmp(text, L"" word))
#define TEXT_BYTES(text) ((wcslen(text) + 1) * sizeof(wchar_t))

static const fact *nth(const wchar_t *kind, unsigned index)
{
    for (int i = 0; i < fact_count; i++)
        if (!wcscmp(facts[i].kind, kind) && index-- == 0)
            return &facts[i];
    return NULL;
}

/* The registry: real, but with a key of this process's own as HKEY_LOCAL_MACHINE. */

static HKEY new_key(HKEY parent, const wchar_t *path)
{
    HKEY key;
    if (RegCreateKeyExW(parent, path, 0, NULL, REG_OPTION_VOLATILE, KEY_ALL_ACCESS, NULL, &key, NULL))
        abort();
    return key;
}

static void fill_registry(void)
{
    wchar_t path[128];
    swprintf(path, 128, L"Software\\machine-%lu-%lu", GetCurrentProcessId(), GetTickCount());
    HKEY root = new_key(HKEY_CURRENT_USER, path);
    HKEY opencl = new_key(new_key(new_key(root, L"SOFTWARE"), L"Khronos"), L"OpenCL");
    for (const fact *it = facts; it < facts + fact_count; it++) {
        DWORD number = wcstoul(it->detail, NULL, 0);
        if (!IS(it->kind, "Vendors") && !IS(it->kind, "Layers"))
            continue;
        if (IS(it->detail, "text"))
            RegSetValueExW(new_key(opencl, it->kind), it->path, 0, REG_SZ, (BYTE *)L"not a number", 26);
        else
            RegSetValueExW(new_key(opencl, it->kind), it->path, 0, REG_DWORD, (BYTE *)&number, sizeof number);
    }
    RegOverridePredefKey(HKEY_LOCAL_MACHINE, root);
}

/* The graphics kernel. An adapter's handle and LUID are its index and 1. */

typedef struct {
    UINT handle;
    LUID luid;
    ULONG sources;
    BOOL has_precise_regions;
} adapter_info;

typedef struct {
    ULONG count;
    adapter_info *list;
} adapter_list;

typedef struct {
    UINT key, flags;
    WCHAR name[MAX_PATH];
    ULONG type, physical_adapter, size, status;
    UINT64 output;
} registry_query;

typedef struct {
    UINT handle, type;
    registry_query *query;
    UINT size;
} adapter_request;

/* The first listing finds that an adapter has just arrived. */
static LONG WINAPI list_adapters(adapter_list *request)
{
    enum { BUFFER_TOO_SMALL = 0xC0000023 };
    static int listings;
    if (request->list && !listings++)
        return BUFFER_TOO_SMALL;
    for (request->count = 0; nth(L"adapter", request->count); request->count++)
        if (request->list)
            request->list[request->count] = (adapter_info){request->count + 1, {request->count + 1}};
    return 0;
}

static LONG WINAPI ask_adapter(adapter_request *request)
{
    enum { QUERY_REGISTRY = 48, ADAPTER_KEY = 1, TRANSLATE_PATH = 1, NOT_FOUND = 0xC0000034 };
    const fact *adapter = nth(L"adapter", request->handle - 1);
    registry_query *query = request->query;
    if (request->type != QUERY_REGISTRY || query->key != ADAPTER_KEY || query->flags != TRANSLATE_PATH ||
        request->size < sizeof *query)
        abort();
    if (wcscmp(query->name, adapter->value_name) || query->type != (IS(adapter->detail, "multi") ? REG_MULTI_SZ : REG_SZ))
        return NOT_FOUND;
    query->size = TEXT_BYTES(adapter->path);
    query->status = offsetof(registry_query, output) + query->size > request->size;
    if (query->status == 0)
        memcpy((char *)query + offsetof(registry_query, output), adapter->path, query->size);
    return 0;
}

static LONG WINAPI close_adapter(void *request) { return 0; }

/* DXGI */

static unsigned described;

static HRESULT WINAPI describe_adapter(IDXGIAdapter *self, DXGI_ADAPTER_DESC *description)
{
    *description = (DXGI_ADAPTER_DESC){.AdapterLuid = {described + 1}};
    return S_OK;
}

static ULONG WINAPI release_adapter(IDXGIAdapter *self) { return 0; }
static ULONG WINAPI release_factory(IDXGIFactory *self) { return 0; }

static HRESULT WINAPI next_adapter(IDXGIFactory *self, UINT index, IDXGIAdapter **found)
{
    static const IDXGIAdapterVtbl methods = {.Release = release_adapter, .GetDesc = describe_adapter};
    static IDXGIAdapter adapter = {&methods};
    if (!nth(L"dxgi", index))
        return DXGI_ERROR_NOT_FOUND;
    described = _wtoi(nth(L"dxgi", index)->detail);
    *found = &adapter;
    return S_OK;
}

static HRESULT WINAPI create_factory(const IID *wanted, void **made)
{
    static const IDXGIFactoryVtbl methods = {.Release = release_factory, .EnumAdapters = next_adapter};
    static IDXGIFactory factory = {&methods};
    *made = &factory;
    return IsEqualIID(wanted, &IID_IDXGIFactory) ? S_OK : E_NOINTERFACE;
}

/* Devices. Each is known by the index of its fact. */

static CONFIGRET WINAPI list_devices(const wchar_t *class, wchar_t *list, ULONG room, ULONG flags)
{
    if (flags != 0x300 || _wcsicmp(class, L"{4d36e968-e325-11ce-bfc1-08002be10318}"))
        abort();
    for (int i = 0; i < fact_count; i++)
        if (IS(facts[i].kind, "display"))
            list += swprintf(list, 8, L"PCI\\%d", i) + 1;
    *list = 0;
    return CR_SUCCESS;
}

static CONFIGRET WINAPI size_of_device_list(ULONG *length, const wchar_t *class, ULONG flags)
{
    *length = 8 * fact_count + 1;
    return CR_SUCCESS;
}

static CONFIGRET WINAPI locate_device(DEVINST *found, const wchar_t *id, ULONG flags)
{
    *found = _wtoi(id + 4);
    return CR_SUCCESS;
}

static CONFIGRET WINAPI next_child(DEVINST *found, DEVINST after, ULONG flags)
{
    *found = after + 1;
    return IS(facts[*found].kind, "component") || IS(facts[*found].kind, "monitor") ? CR_SUCCESS : CR_NO_SUCH_DEVNODE;
}

static CONFIGRET WINAPI device_status(ULONG *status, ULONG *problem, DEVINST device, ULONG flags)
{
    const wchar_t *state = facts[device].detail;
    *status = IS(state, "restart") ? DN_NEED_RESTART : IS(state, "stopped") ? DN_HAS_PROBLEM : DN_STARTED;
    *problem = IS(state, "stopped") ? CM_PROB_NEED_RESTART : 0;
    return CR_SUCCESS;
}

static CONFIGRET WINAPI device_class(DEVINST device, ULONG property, ULONG *type, void *out, ULONG *size, ULONG flags)
{
    const wchar_t *class = IS(facts[device].kind, "component") ? L"{5C4C3332-344D-483C-8739-259E934C9CC8}"
                                                               : L"{4d36e96e-e325-11ce-bfc1-08002be10318}";
    if (property != CM_DRP_CLASSGUID || *size < TEXT_BYTES(class))
        return CR_BUFFER_SMALL;
    wcscpy(out, class);
    return CR_SUCCESS;
}

static CONFIGRET WINAPI open_device_key(DEVINST device, REGSAM access, ULONG profile, ULONG how, HKEY *key, ULONG flags)
{
    const fact *it = &facts[device];
    wchar_t name[16], strings[1024] = {0};
    int is_list = IS(it->detail, "multi");
    swprintf(name, 16, L"device%lu", device);
    wcscpy(strings, it->path);
    wcscpy(strings + wcslen(strings) + 1, L"second.dll");
    *key = new_key(HKEY_LOCAL_MACHINE, name);
    RegSetValueExW(*key, it->value_name, 0, is_list ? REG_MULTI_SZ : REG_SZ, (BYTE *)strings,
                   TEXT_BYTES(strings) + is_list * sizeof L"second.dll\0");
    return flags == CM_REGISTRY_SOFTWARE ? CR_SUCCESS : CR_INVALID_FLAG;
}

/* App packages */

static LONG give_text(const wchar_t *text, UINT32 *length, wchar_t *out)
{
    int fits = *length > wcslen(text);
    *length = wcslen(text) + 1;
    return fits ? (wcscpy(out, text), ERROR_SUCCESS) : ERROR_INSUFFICIENT_BUFFER;
}

static LONG WINAPI list_packages(const wchar_t *family, UINT32 *count, wchar_t **names, UINT32 *length, wchar_t *text)
{
    *count = nth(L"package", 0) && IS(family, "Microsoft.D3DMappingLayers_8wekyb3d8bbwe");
    if (names)
        *names = text;
    return *count ? give_text(L"full name", length, text) : ERROR_SUCCESS;
}

static LONG WINAPI path_of_package(const wchar_t *name, UINT32 *length, wchar_t *path)
{
    return IS(name, "full name") ? give_text(nth(L"package", 0)->path, length, path) : ERROR_NOT_FOUND;
}

/* The process */

static UINT WINAPI system_folder(wchar_t *out, UINT room)
{
    if (!nth(L"system", 0))
        return GetSystemDirectoryW(out, room);
    return give_text(nth(L"system", 0)->path, &room, out) ? room : room - 1;
}

static BOOL WINAPI is_wow64(HANDLE process, BOOL *answer)
{
    *answer = nth(L"wow64", 0) != NULL;
    return TRUE;
}

static BOOL WINAPI ask_token(HANDLE token, TOKEN_INFORMATION_CLASS what, void *out, DWORD room, DWORD *size)
{
    BOOL is_answered = GetTokenInformation(token, what, out, room, size);
    if (is_answered && what == TokenIntegrityLevel && nth(L"integrity", 0))
        *GetSidSubAuthority(((TOKEN_MANDATORY_LABEL *)out)->Label.Sid, 0) = wcstoul(nth(L"integrity", 0)->detail, NULL, 0);
    return is_answered;
}

static void WINAPI tell_debugger(const wchar_t *text) { printf("debugger: %ls", text); }

/* Wine's DXGI needs a display. Any module will do in its place, since its one function is replaced. */
static HMODULE WINAPI load_library(const wchar_t *name, HANDLE file, DWORD flags)
{
    return LoadLibraryExW(IS(name, "dxgi.dll") || IS(name, "gdi32.dll") ? L"kernel32.dll" : name, file, flags);
}

static void *replacement(const char *name);

static void *WINAPI find_function(HMODULE module, const char *name)
{
    if (!strcmp(name, "wine_get_version") && nth(L"integrity", 0))
        return NULL;
    return replacement(name) ?: (void *)GetProcAddress(module, name);
}

static void *replacement(const char *name)
{
    static const struct {
        const char *name;
        void *code;
    } replacements[] = {
        {"D3DKMTSubmitPresentBltToHwQueue", abort},
        {"D3DKMTEnumAdapters2", list_adapters},
        {"D3DKMTQueryAdapterInfo", ask_adapter},
        {"D3DKMTCloseAdapter", close_adapter},
        {"CreateDXGIFactory", create_factory},
        {"CM_Get_Device_ID_List_SizeW", size_of_device_list},
        {"CM_Get_Device_ID_ListW", list_devices},
        {"CM_Locate_DevNodeW", locate_device},
        {"CM_Get_Child", next_child},
        {"CM_Get_Sibling", next_child},
        {"CM_Get_DevNode_Status", device_status},
        {"CM_Get_DevNode_Registry_PropertyW", device_class},
        {"CM_Open_DevNode_Key", open_device_key},
        {"GetPackagesByPackageFamily", list_packages},
        {"GetPackagePathByFullName", path_of_package},
        {"GetSystemDirectoryW", system_folder},
        {"IsWow64Process", is_wow64},
        {"GetTokenInformation", ask_token},
        {"OutputDebugStringW", tell_debugger},
        {"LoadLibraryExW", load_library},
        {"GetProcAddress", find_function},
    };
    for (size_t i = 0; i < ARRAYSIZE(replacements); i++)
        if (!strcmp(name, replacements[i].name))
            return replacements[i].code;
    return NULL;
}

static void replace_imports(char *module)
{
    IMAGE_NT_HEADERS *headers = (void *)(module + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    DWORD start = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress, protection;
    for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(module + start); library->Name; library++) {
        void **slot = (void **)(module + library->FirstThunk);
        for (uintptr_t *name = (void *)(module + library->OriginalFirstThunk); *name; name++, slot++) {
            void *code = replacement((char *)((IMAGE_IMPORT_BY_NAME *)(module + *name))->Name);
            if (code && VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection))
                *slot = code;
        }
    }
}

__attribute__((constructor)) static void make_machine(void)
{
    FILE *file = fopen("machine.txt", "r");
    char kind[16], detail[16], path[1024];
    while (file && fscanf(file, "%15s %15s %1023[^\n]", kind, detail, path) == 3) {
        fact *it = &facts[fact_count++];
        int is_wow = !strncmp(path, "wow:", 4);
        MultiByteToWideChar(CP_UTF8, 0, kind, -1, it->kind, ARRAYSIZE(it->kind));
        MultiByteToWideChar(CP_UTF8, 0, detail, -1, it->detail, ARRAYSIZE(it->detail));
        MultiByteToWideChar(CP_UTF8, 0, path + 4 * is_wow, -1, it->path, ARRAYSIZE(it->path));
        it->value_name = is_wow ? L"OpenCLDriverNameWow" : IS(it->path, "-") ? L"Unrelated" : L"OpenCLDriverName";
    }
    if (nth(L"directory", 0) && !SetCurrentDirectoryW(nth(L"directory", 0)->path))
        abort();
    fill_registry();
    replace_imports((char *)GetModuleHandleA("OpenCL.dll"));
}
