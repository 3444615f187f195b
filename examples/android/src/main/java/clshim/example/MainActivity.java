package clshim.example;

import android.app.Activity;
import android.os.Bundle;
import android.view.Gravity;
import android.widget.TextView;

/** Shows the name of the OpenCL device. */
public class MainActivity extends Activity {
    static {
        System.loadLibrary("example");
    }

    /** Null if there is none. */
    private static native String deviceName();

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        String name = deviceName();
        TextView view = new TextView(this);
        view.setGravity(Gravity.CENTER);
        view.setText(name != null ? name : "No OpenCL here. `adb logcat -s clshim` says why.");
        setContentView(view);
    }
}
