RATES = {"de": 19}


def unrelated():
    return 0


def rate_of(country):
    return RATES[country]


class Basket:
    def total(self, country):
        try:
            return 100 + rate_of(country)
        except KeyError as error:
            raise ValueError("no such country") from error


def descend(depth):
    return descend(depth + 1)
