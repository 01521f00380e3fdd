struct Cart(Vec<u32>);

impl Cart {
    fn first(&self) -> u32 {
        *self.0.first().unwrap()
    }
}

fn main() {
    println!("{}", Cart(vec![]).first());
}
