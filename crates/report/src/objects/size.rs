//! How much memory a new buffer, image or allocation asks for.

use clshim_format::Schema;
use clshim_format::schema::Family;

use crate::meaning::{Input, Inputs, as_handle, as_number, volume};

#[derive(Clone, Copy, Default)]
pub struct Size {
    /// 0 for a view of other memory. A driver may add padding.
    pub bytes: u64,
    /// Of an image. 0 if the format is not known.
    pub pixel_bytes: u8,
    /// The number of the memory object that it is a view of, or 0.
    pub parent: u64,
}

fn pixel_bytes(order: &str, data_type: &str) -> Option<u8> {
    let channels = match order {
        "R" | "A" | "INTENSITY" | "LUMINANCE" | "DEPTH" => 1,
        "RG" | "RA" | "Rx" => 2,
        "RGB" | "RGx" | "sRGB" => 3,
        "RGBA" | "BGRA" | "ARGB" | "ABGR" | "RGBx" | "sRGBA" | "sBGRA" | "sRGBx" => 4,
        _ => return None,
    };
    Some(match data_type {
        "FLOAT" => 4 * channels,
        "HALF_FLOAT" => 2 * channels,
        packed if packed.starts_with("UNORM_SHORT_") => 2,
        packed if packed.contains("101010") || packed.ends_with("INT24") => 4,
        _ => data_type.split_once("_INT")?.1.parse::<u8>().ok()? / 8 * channels,
    })
}

impl Size {
    pub fn of(schema: &Schema, inputs: &Inputs) -> Size {
        if inputs.get(Input::Format).is_some() {
            return Size::of_image(schema, inputs);
        }
        let parent = inputs.handle(Input::Buffer).or(inputs.handle(Input::Image));
        Size {
            bytes: inputs.number(Input::Size).unwrap_or(0),
            pixel_bytes: 0,
            parent: parent.map_or(0, |parent| parent.number),
        }
    }

    fn of_image(schema: &Schema, inputs: &Inputs) -> Size {
        let field = |input, name| inputs.field(schema, input, name);
        let constant = |input, name| {
            let value = as_number(&field(input, name)?)?;
            Some(schema.name(schema.constant(Family::ENUMS, value as u32)?.name))
        };
        let order = constant(Input::Format, "image_channel_order");
        let data_type = constant(Input::Format, "image_channel_data_type");
        let pixel_bytes = order.zip(data_type).and_then(|it| pixel_bytes(it.0, it.1));
        let pixel_bytes = pixel_bytes.unwrap_or(0);

        // A descriptor's other sizes may hold anything.
        let sides: &[&str] = match constant(Input::Description, "image_type") {
            Some("MEM_OBJECT_IMAGE1D_ARRAY") => &["image_width", "image_array_size"],
            Some("MEM_OBJECT_IMAGE2D") => &["image_width", "image_height"],
            Some("MEM_OBJECT_IMAGE2D_ARRAY") => {
                &["image_width", "image_height", "image_array_size"]
            }
            Some("MEM_OBJECT_IMAGE3D") => &["image_width", "image_height", "image_depth"],
            _ => &["image_width"],
        };
        let described = sides
            .iter()
            .map(|side| as_number(&field(Input::Description, side)?));
        let passed = [Input::Width, Input::Height, Input::Depth].map(|side| inputs.number(side));
        let pixels = volume(&Vec::from_iter(described.chain(passed).flatten()));
        let parent = field(Input::Description, "mem_object").and_then(|it| as_handle(&it));
        Size {
            bytes: parent.map_or(pixels.saturating_mul(pixel_bytes.into()), |_| 0),
            pixel_bytes,
            parent: parent.map_or(0, |parent| parent.number),
        }
    }
}
