//! Labels each CLML tensor with its shape, type and layout, and each operator with its kind.

use clshim_format::Renderer;

use crate::abi::Outcome;
use crate::api::{Arguments, Function, SCHEMA, bits, cl, id, types};
use crate::call::{Call, Stage, Watch};
use crate::driver::clml::{self, TensorDescriptor};
use crate::host::peek;
use crate::objects::{self, labels};

pub const STAGE: Stage = Stage {
    serves_others: true,
    ..Stage::new(start, run)
};

fn operator_kind(function: Function) -> Option<&'static str> {
    function
        .name()
        .strip_prefix("clCreateMLOp")?
        .strip_suffix("QCOM")
}

fn start(watch: Watch) {
    if objects::is_required() {
        watch.add(&[id::clCreateMLTensorQCOM, id::clCreateMLTensorWithUsageQCOM]);
        for function in clml::table_functions() {
            if operator_kind(function).is_some() {
                watch.set(function, true);
            }
        }
    }
}

fn run(call: &Call) -> Outcome {
    let outcome = call.proceed();
    let function = call.args.function();
    let output = bits(function.facts().tracked)
        .next()
        .filter(|_| outcome.is_ok());
    let created = output.and_then(|index| peek::read(call.args.raw(index) as usize));
    if let Some(object) = created.and_then(objects::find) {
        object.set_label(match operator_kind(function) {
            Some(kind) => labels::intern(kind.as_bytes()),
            None => labels::intern(&describe_tensor(call.args)),
        });
    }
    outcome
}

/// `1x3x224x224 HALF_FLOAT NCHW`
fn describe_tensor(args: Arguments) -> Vec<u8> {
    // Both ways to create a tensor have it in this place.
    let descriptor = args.raw(crate::api::args::clCreateMLTensorQCOM::DESCRIPTOR);
    let Some(tensor) = TensorDescriptor::read(descriptor as usize) else {
        return Vec::new();
    };
    let rank = match tensor.rank {
        cl::CL_TENSOR_DIMENSIONS_UNUSED_QCOM => return b"unused".into(),
        cl::CL_TENSOR_DIMENSIONS_5D_QCOM => 5,
        _ => 4,
    };
    let mut text = Vec::new();
    let mut renderer = Renderer {
        schema: &SCHEMA,
        labels: &labels::Live,
        out: &mut text,
    };
    for (index, size) in tensor.shape[..rank].iter().enumerate() {
        if index > 0 {
            renderer.out.push(b'x');
        }
        renderer.number(types::cl_uint, (*size).into());
    }
    for (ty, value) in [
        (types::cl_channel_type, tensor.channel_type),
        (types::cl_ml_tensor_layout_qcom, tensor.layout),
    ] {
        renderer.out.push(b' ');
        match SCHEMA
            .constant(ty.family, value)
            .map(|constant| SCHEMA.name(constant.name))
        {
            Some(name) => {
                let name = name.strip_prefix("TENSOR_LAYOUT_").unwrap_or(name);
                renderer
                    .out
                    .extend_from_slice(name.strip_suffix("_QCOM").unwrap_or(name).as_bytes());
            }
            None => renderer.number(ty, value.into()),
        }
    }
    text
}
