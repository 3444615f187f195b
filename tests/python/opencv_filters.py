"""OpenCV's filters on a UMat, which it keeps on the OpenCL device."""

import hashlib
import os
import time

import cv2
import numpy

assert cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL()
image = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (128, 128, 3), dtype=numpy.uint8))
start = time.perf_counter()
grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
small = cv2.resize(grey, (48, 48))
for name, result in [("grey", grey), ("small", small), ("mask", cv2.threshold(small, 128, 255, cv2.THRESH_BINARY)[1])]:
    print(name, hashlib.sha256(result.get().tobytes()).hexdigest())
if "PRINT_TIME" in os.environ:
    print("milliseconds", (time.perf_counter() - start) * 1000)
