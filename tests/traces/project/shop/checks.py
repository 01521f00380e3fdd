from pricing import Basket


def test_total():
    assert Basket().total("fr") == 120
