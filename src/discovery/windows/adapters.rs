//! The drivers of display adapters, as the graphics kernel reports them. Only it can translate
//! their paths for a container or a virtual machine that shares its host's GPU.

use std::ffi::{OsString, c_void};
use std::mem::offset_of;
use std::ptr;

use windows_sys::Wdk::Graphics::Direct3D::{
    D3DDDI_QUERYREGISTRY_ADAPTERKEY, D3DDDI_QUERYREGISTRY_INFO as Query,
    D3DDDI_QUERYREGISTRY_STATUS_BUFFER_OVERFLOW, D3DDDI_QUERYREGISTRY_STATUS_SUCCESS,
    D3DKMT_ADAPTERINFO, D3DKMT_CLOSEADAPTER, D3DKMT_ENUMADAPTERS2, D3DKMT_QUERYADAPTERINFO,
    KMTQAITYPE_QUERYREGISTRY,
};
use windows_sys::Win32::Foundation::{LUID, STATUS_BUFFER_TOO_SMALL};
use windows_sys::Win32::System::Registry::{REG_MULTI_SZ, REG_SZ};
use windows_sys::core::GUID;

use super::Registration;
use crate::os::{from_wide, system_function, wide};

type AdapterId = (u32, i32);
/// Each function of the graphics kernel takes one structure, and gives an NTSTATUS.
type Thunk<T> = unsafe extern "system" fn(&mut T) -> i32;

/// The adapters' drivers, that of the user's preferred GPU first, and then `others`.
pub fn drivers_before(value: &str, others: Vec<Registration>) -> Vec<Registration> {
    let mut adapters = drivers(value).unwrap_or_default();
    let mut ordered = Vec::new();
    // DXGI is slow to start, and has nothing to say unless the adapters have different drivers.
    if adapters
        .iter()
        .any(|(_, entry)| !entry.has_library_of(&adapters[0].1))
    {
        for preferred in preference().unwrap_or_default() {
            let found = adapters.iter().position(|(id, _)| *id == preferred);
            ordered.extend(found.map(|index| adapters.remove(index).1));
        }
    }
    ordered.extend(adapters.into_iter().map(|(_, entry)| entry).chain(others));
    ordered
}

fn drivers(value: &str) -> Option<Vec<(AdapterId, Registration)>> {
    // SAFETY: these are the functions' types.
    unsafe {
        // It came with Windows 10 1803, as did the query for the registry.
        system_function::<fn()>("gdi32.dll", c"D3DKMTSubmitPresentBltToHwQueue")?;
        let list: Thunk<D3DKMT_ENUMADAPTERS2> =
            system_function("gdi32.dll", c"D3DKMTEnumAdapters2")?;
        let ask = system_function("gdi32.dll", c"D3DKMTQueryAdapterInfo")?;
        let close: Thunk<D3DKMT_CLOSEADAPTER> =
            system_function("gdi32.dll", c"D3DKMTCloseAdapter")?;
        let driver = |(index, adapter): (usize, D3DKMT_ADAPTERINFO)| {
            let (hAdapter, id) = (adapter.hAdapter, adapter.AdapterLuid);
            let mut kinds = [REG_SZ, REG_MULTI_SZ].into_iter();
            let library = kinds.find_map(|kind| text(ask, hAdapter, value, kind));
            close(&mut D3DKMT_CLOSEADAPTER { hAdapter });
            let entry = Registration::new(library?.into(), format!("display adapter {index}"));
            Some(((id.LowPart, id.HighPart), entry))
        };
        Some(
            open_adapters(list)?
                .into_iter()
                .enumerate()
                .filter_map(driver)
                .collect(),
        )
    }
}

fn open_adapters(list: Thunk<D3DKMT_ENUMADAPTERS2>) -> Option<Vec<D3DKMT_ADAPTERINFO>> {
    loop {
        let (mut request, mut adapters) = (D3DKMT_ENUMADAPTERS2::default(), Vec::new());
        // SAFETY: without a list, it gives only their number.
        let mut status = unsafe { list(&mut request) };
        if status >= 0 {
            adapters.resize(request.NumAdapters as usize, D3DKMT_ADAPTERINFO::default());
            request.pAdapters = adapters.as_mut_ptr();
            // SAFETY: the list has that much room.
            status = unsafe { list(&mut request) };
        }
        // Otherwise an adapter arrived meanwhile.
        if status != STATUS_BUFFER_TOO_SMALL {
            adapters.truncate(request.NumAdapters as usize);
            return (status >= 0).then_some(adapters);
        }
    }
}

/// A value of the adapter's key, if it is of this kind.
fn text(
    ask: Thunk<D3DKMT_QUERYADAPTERINFO>,
    adapter: u32,
    value: &str,
    kind: u32,
) -> Option<OsString> {
    const TRANSLATE_PATH: u32 = 1;
    let mut query = Query {
        QueryType: D3DDDI_QUERYREGISTRY_ADAPTERKEY,
        ValueType: kind,
        ..Query::default()
    };
    query.QueryFlags.Anonymous.Value = TRANSLATE_PATH;
    query.ValueName[..=value.len()].copy_from_slice(&wide(value));
    // The answer starts in the query's last field, and runs on into the room behind it.
    let mut buffer = vec![query];
    loop {
        let size = size_of_val(&*buffer);
        let mut request = D3DKMT_QUERYADAPTERINFO {
            hAdapter: adapter,
            Type: KMTQAITYPE_QUERYREGISTRY,
            pPrivateDriverData: buffer.as_mut_ptr().cast(),
            PrivateDriverDataSize: size as u32,
        };
        // SAFETY: the buffer has that size.
        (unsafe { ask(&mut request) } >= 0).then_some(())?;
        let start = offset_of!(Query, Anonymous);
        let end = start + buffer[0].OutputValueSize as usize;
        match buffer[0].Status {
            D3DDDI_QUERYREGISTRY_STATUS_BUFFER_OVERFLOW if end > size => {
                buffer = vec![query; 1 + end.div_ceil(size_of::<Query>())];
            }
            D3DDDI_QUERYREGISTRY_STATUS_SUCCESS => {
                // SAFETY: the buffer has that size, and a query has no padding.
                let units = unsafe { std::slice::from_raw_parts(buffer.as_ptr().cast(), size / 2) };
                let text = from_wide(units.get(start / 2..end.min(size) / 2)?);
                return Some(text).filter(|text| !text.is_empty());
            }
            _ => return None,
        }
    }
}

/// A COM object. windows-sys declares none, and only three methods are needed.
struct Object(*const *const *const c_void);

impl Object {
    const RELEASE: usize = 2;

    /// # Safety
    /// `F` is the type of the method at `index`.
    unsafe fn method<F>(&self, index: usize) -> F {
        // SAFETY: an object starts with the table of its methods.
        unsafe { (*self.0).add(index).cast::<F>().read() }
    }
}

type This = *const *const *const c_void;

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: every object has this method, and this reference is not used again.
        unsafe { self.method::<unsafe extern "system" fn(This) -> u32>(Self::RELEASE)(self.0) };
    }
}

/// The adapters in DXGI's order, which follows the user's graphics settings for this program.
fn preference() -> Option<Vec<AdapterId>> {
    const IID_IDXGI_FACTORY: GUID = GUID::from_u128(0x7b7166ec_21c7_44ae_b21a_c9ae321ae369);
    const ENUM_ADAPTERS: usize = 7;
    const GET_DESC: usize = 8;
    /// `DXGI_ADAPTER_DESC`.
    #[repr(C)]
    #[derive(Default)]
    struct Description {
        name: [[u16; 32]; 4],
        pci_ids: [u32; 4],
        memory: [usize; 3],
        id: LUID,
    }
    type Create = unsafe extern "system" fn(&GUID, &mut This) -> i32;
    type Enumerate = unsafe extern "system" fn(This, u32, &mut This) -> i32;
    type Describe = unsafe extern "system" fn(This, &mut Description) -> i32;

    let object = |make: &dyn Fn(&mut This) -> i32| {
        let mut made = ptr::null();
        (make(&mut made) >= 0).then(|| Object(made))
    };
    // SAFETY: these are the types and places of the function and of both methods.
    unsafe {
        let create: Create = system_function("dxgi.dll", c"CreateDXGIFactory")?;
        let factory = object(&|made| create(&IID_IDXGI_FACTORY, made))?;
        let enumerate: Enumerate = factory.method(ENUM_ADAPTERS);
        let adapters = (0..).map_while(|index| object(&|made| enumerate(factory.0, index, made)));
        let id = |adapter: Object| {
            let mut found = Description::default();
            let result = adapter.method::<Describe>(GET_DESC)(adapter.0, &mut found);
            (result >= 0).then_some((found.id.LowPart, found.id.HighPart))
        };
        Some(adapters.filter_map(id).collect())
    }
}
