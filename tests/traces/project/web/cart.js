function unrelated() {
  return 0;
}
function priceOf(item) {
  return item.offer.price;
}
class Cart {
  total(items) {
    return items.map((item) => priceOf(item));
  }
}
new Cart().total([{}]);
