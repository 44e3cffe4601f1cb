//! Allocates through the standard library: 40 times in a function, and 7 and 3 times in closures.

static mut KEPT: *const u8 = std::ptr::null();

fn keep(bytes: Vec<u8>) {
    unsafe { std::ptr::write_volatile(std::ptr::addr_of_mut!(KEPT), bytes.as_ptr()) }
}

#[inline(never)]
fn make_row() {
    keep("x".repeat(100).into_bytes());
}

#[inline(never)]
fn repeat(count: u32, action: &dyn Fn()) {
    (0..count).for_each(|_| action());
}

fn main() {
    repeat(40, &make_row);
    repeat(7, &|| keep(Vec::with_capacity(10)));
    repeat(3, &|| keep(Vec::with_capacity(20)));
}
