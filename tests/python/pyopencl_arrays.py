"""Array arithmetic, a reduction and a scan with pyopencl."""

import numpy
import pyopencl
import pyopencl.array
import pyopencl.scan

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
host = numpy.arange(10_000, dtype=numpy.int32) % 97
values = pyopencl.array.to_device(queue, host)

result = values * 3 + values
assert (result.get() == host * 4).all()
print("sum", pyopencl.array.sum(result).get())

pyopencl.scan.InclusiveScanKernel(context, numpy.int32, "a+b", neutral="0")(result)
assert (result.get() == numpy.cumsum(host * 4)).all()
print("scan", result.get()[::2500])
