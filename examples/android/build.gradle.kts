plugins {
    id("com.android.application") version "8.7.3"
}

android {
    namespace = "clshim.example"
    compileSdk = 35
    defaultConfig {
        minSdk = 24
        targetSdk = 35
        ndk.abiFilters += listOf("arm64-v8a", "armeabi-v7a", "x86_64")
        externalNativeBuild.cmake.arguments += "-DANDROID_SUPPORT_FLEXIBLE_PAGE_SIZES=ON"
    }
    externalNativeBuild.cmake.path = file("src/main/cpp/CMakeLists.txt")
    buildFeatures.prefab = true
    // Linking brings a second copy of the same file.
    packaging.jniLibs.pickFirsts += "**/libOpenCL.so"
}

dependencies {
    // `scripts/dist android` makes it.
    implementation(fileTree("../../dist") { include("clshim-*.aar") })
}
