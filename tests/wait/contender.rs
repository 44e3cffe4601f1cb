//! One thread waits for a mutex of Rust's, and another on a condition whose count is a lock's value.
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

#[inline(never)]
fn want(mutex: &Mutex<u32>) {
    *mutex.lock().unwrap() += 1;
}

#[inline(never)]
fn idle() {
    let (mutex, condition) = (Mutex::new(()), Condvar::new());
    condition.notify_one();
    condition.notify_one();
    drop(condition.wait(mutex.lock().unwrap()));
}

fn main() {
    let mutex = Arc::new(Mutex::new(0));
    let shared = mutex.clone();
    let guard = mutex.lock().unwrap();
    let waiter = thread::spawn(move || want(&shared));
    thread::spawn(idle);
    thread::sleep(Duration::from_millis(600));
    drop(guard);
    waiter.join().unwrap();
}
