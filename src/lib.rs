//! A drop-in OpenCL library.
