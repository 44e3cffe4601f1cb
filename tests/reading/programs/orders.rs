// The hot function is behind Rust's start-up code, an iterator and a sort.
#[inline(never)]
fn hot_price(mut order: u64) -> u64 {
    for _ in 0..200 {
        order = order.wrapping_mul(6364136223846793005).wrapping_add(order >> 7);
    }
    order
}

fn sort_orders() -> usize {
    let mut orders: Vec<u64> = (0..20000).map(hot_price).collect();
    orders.sort_by_key(|order| hot_price(*order));
    orders.iter().map(|order| order.to_string()).collect::<Vec<_>>().join(",").len()
}

fn main() {
    println!("{}", sort_orders());
}
