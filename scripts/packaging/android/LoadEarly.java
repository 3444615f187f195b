package clshim.android;

import android.content.ContentProvider;
import android.content.ContentValues;
import android.content.Context;
import android.content.pm.ApplicationInfo;
import android.database.Cursor;
import android.net.Uri;
import android.util.Log;

/**
 * Loads the shim as the app starts. Once the vendor's libOpenCL.so is loaded, the linker gives that
 * to all who ask by name, and the shim is skipped in silence.
 *
 * <p>It is a provider only because Android creates those before Application.onCreate. It holds no data.
 */
public final class LoadEarly extends ContentProvider {
    /** Native code can't tell a profileable app from a debuggable one, and only the second may take every property. */
    private static native void markNotDebuggable();

    /** Android creates providers only in the main process. Another calls this from Application.onCreate. */
    public static void load(Context context) {
        try {
            System.loadLibrary("OpenCL");
            if ((context.getApplicationInfo().flags & ApplicationInfo.FLAG_DEBUGGABLE) == 0) {
                markNotDebuggable();
            }
        } catch (UnsatisfiedLinkError error) {
            Log.w("clshim", "can't load libOpenCL.so; does the APK have it for this ABI?", error);
        }
    }

    @Override
    public boolean onCreate() {
        load(getContext());
        return true;
    }

    @Override
    public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
        return null;
    }

    @Override
    public String getType(Uri uri) {
        return null;
    }

    @Override
    public Uri insert(Uri uri, ContentValues values) {
        return null;
    }

    @Override
    public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
        return 0;
    }

    @Override
    public int delete(Uri uri, String selection, String[] arguments) {
        return 0;
    }
}
