package android.content;

import android.database.Cursor;
import android.net.Uri;

public abstract class ContentProvider {
    public final native Context getContext();
    public abstract boolean onCreate();
    public abstract Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order);
    public abstract String getType(Uri uri);
    public abstract Uri insert(Uri uri, ContentValues values);
    public abstract int update(Uri uri, ContentValues values, String selection, String[] arguments);
    public abstract int delete(Uri uri, String selection, String[] arguments);
}
