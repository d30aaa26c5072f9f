//! A plugin written from udfkit/abi.h and udfkit/manifest.h alone. Structs that the host fills in are
//! declared only as far as they are read.
use std::ffi::{c_char, c_void};

#[repr(C)]
struct ArrowArray {
    length: i64,
    _counts: [i64; 4],
    buffers: *const *const c_void,
}

#[repr(C)]
struct Batch {
    _size: usize,
    row_count: i64,
    _argument_count: i64,
    _argument_types: *const c_void,
    arguments: *const *const ArrowArray,
}

#[repr(C)]
struct Column {
    _size: usize,
    _type: *const c_void,
    _capacity: i64,
    _validity: *mut u8,
    values: *mut i64,
}

#[repr(C)]
struct Outcome {
    _size: usize,
    column: *const Column,
}

type Opaque = *const c_void;

#[repr(C)]
struct Function {
    size: usize,
    class_name: *const c_char,
    kind: i64,
    data: usize,
    initialize: extern "C" fn(Opaque, Opaque, Opaque, Opaque) -> i32,
    release_and_display: [usize; 2],
    evaluate: unsafe extern "C" fn(Opaque, &Batch, &Outcome, Opaque) -> i32,
    other_kinds: [usize; 9],
}
unsafe impl Sync for Function {}

#[repr(C)]
pub struct Plugin {
    size: usize,
    function_count: i64,
    functions: &'static [&'static Function; 1],
}

#[repr(C, align(4))]
struct Note {
    header: [u32; 3],
    owner: [u8; 8],
    text: [u8; 160],
}

const fn note(json: &str) -> Note {
    let mut text = [0; 160];
    let mut index = 0;
    while index < json.len() {
        text[index] = json.as_bytes()[index];
        index += 1;
    }
    Note { header: [7, 160, 1], owner: *b"udfkit\0\0", text }
}

#[used]
#[link_section = ".note.udfkit"]
static NOTES: [Note; 2] = [
    note(r#"{"abi":1,"plugin":"rust"}"#),
    note(r#"{"abi":1,"class":"Negate","kind":"scalar","signatures":[{"parameters":["bigint"],"result":"bigint"}]}"#),
];

extern "C" fn initialize(_: Opaque, _: Opaque, _: Opaque, _: Opaque) -> i32 {
    0
}

unsafe extern "C" fn evaluate(_: Opaque, batch: &Batch, result: &Outcome, _: Opaque) -> i32 {
    let argument = &**batch.arguments;
    let values = *argument.buffers.add(1) as *const i64;
    for row in 0..batch.row_count as usize {
        let value = *values.add(if argument.length == 1 { 0 } else { row });
        *(*result.column).values.add(row) = value.wrapping_neg();
    }
    0
}

static NEGATE: Function = Function {
    size: std::mem::size_of::<Function>(),
    class_name: b"Negate\0".as_ptr() as *const c_char,
    kind: 1,
    data: 0,
    initialize,
    release_and_display: [0; 2],
    evaluate,
    other_kinds: [0; 9],
};

static PLUGIN: Plugin = Plugin { size: std::mem::size_of::<Plugin>(), function_count: 1, functions: &[&NEGATE] };

#[no_mangle]
pub extern "C" fn udfkit_plugin_entry(_host_revision: i32) -> &'static Plugin {
    &PLUGIN
}
