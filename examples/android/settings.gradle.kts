pluginManagement.repositories {
    google()
    mavenCentral()
}
dependencyResolutionManagement.repositories {
    google()
    mavenCentral()
}
rootProject.name = "clshim-example"
