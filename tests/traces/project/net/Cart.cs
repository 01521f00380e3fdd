namespace Shop;

class Cart
{
    static int Parse(string price)
    {
        return int.Parse(price);
    }

    static async Task<int> Total(string[] prices)
    {
        await Task.Yield();
        return prices.Sum(price => Parse(price));
    }

    static async Task Main()
    {
        await Total(["ten"]);
    }
}
