package main

import "example.com/gosvc/cart"

func main() {
	println((&cart.Cart{}).Last())
}
