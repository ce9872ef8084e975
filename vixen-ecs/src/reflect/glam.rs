//! `Reflect` for glam's vectors, quaternions and matrices.

use super::pack::packs_fields;
use super::{Access, FieldInfo, Fields, Reflect, Shape, Style, TypeInfo, zero};

macro_rules! vectors {
    ($fields:tt: $($type:ident of $element:ty),*) => {
        $(vectors!($type $element $fields);)*
    };
    ($type:ident $element:ty { $($index:literal $field:ident)* }) => {
        impl Reflect for $type {}

        impl Access for $type {
            fn type_info() -> &'static TypeInfo {
                const FIELDS: Fields = Fields::builtin(
                    Style::Vector,
                    &[$(FieldInfo::builtin(stringify!($field), <$element>::type_info)),*],
                );
                &const { TypeInfo::builtin::<Self>(stringify!($type), Shape::Struct(FIELDS)) }
            }

            fn reflected_zero() -> Self {
                bytemuck::Zeroable::zeroed()
            }

            zero::is_zeroable!();

            fn child(&self, index: usize) -> Option<&dyn Reflect> {
                match index {
                    $($index => Some(&self.$field),)*
                    _ => None,
                }
            }

            fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
                match index {
                    $($index => Some(&mut self.$field),)*
                    _ => None,
                }
            }

            packs_fields!($($field)*);
        }
    };
}

macro_rules! version {
    ($module:ident, $glam:ident) => {
        mod $module {
            use $glam::*;

            use super::*;

            vectors! {
                { 0 x 1 y }: Vec2 of f32, DVec2 of f64, I8Vec2 of i8, U8Vec2 of u8, I16Vec2 of i16,
                U16Vec2 of u16, IVec2 of i32, UVec2 of u32, I64Vec2 of i64, U64Vec2 of u64,
                ISizeVec2 of isize, USizeVec2 of usize
            }
            vectors! {
                { 0 x 1 y 2 z }: Vec3 of f32, Vec3A of f32, DVec3 of f64, I8Vec3 of i8, U8Vec3 of u8,
                I16Vec3 of i16, U16Vec3 of u16, IVec3 of i32, UVec3 of u32, I64Vec3 of i64, U64Vec3 of u64,
                ISizeVec3 of isize, USizeVec3 of usize
            }
            vectors! {
                { 0 x 1 y 2 z 3 w }: Quat of f32, DQuat of f64, Vec4 of f32, DVec4 of f64, I8Vec4 of i8,
                U8Vec4 of u8, I16Vec4 of i16, U16Vec4 of u16, IVec4 of i32, UVec4 of u32, I64Vec4 of i64,
                U64Vec4 of u64, ISizeVec4 of isize, USizeVec4 of usize
            }
            vectors! { { 0 x_axis 1 y_axis }: Mat2 of Vec2, DMat2 of DVec2 }
            vectors! {
                { 0 x_axis 1 y_axis 2 z_axis }: Mat3 of Vec3, Mat3A of Vec3A, DMat3 of DVec3,
                Affine2 of Vec2, DAffine2 of DVec2
            }
            vectors! {
                { 0 x_axis 1 y_axis 2 z_axis 3 w_axis }: Mat4 of Vec4, DMat4 of DVec4, Affine3A of Vec3A,
                Affine3 of Vec3, DAffine3 of DVec3
            }
        }
    };
}

#[cfg(feature = "glam-0-33")]
version!(v0_33, glam_0_33);
#[cfg(feature = "glam-0-34")]
version!(v0_34, glam);
