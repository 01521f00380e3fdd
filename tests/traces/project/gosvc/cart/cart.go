package cart

type Cart struct{ Prices []int }

func Unrelated() int {
	return 0
}

func (c *Cart) Last() int {
	pick := func() int {
		return c.Prices[len(c.Prices)-1]
	}
	return pick()
}
