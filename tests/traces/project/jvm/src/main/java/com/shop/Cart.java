package com.shop;

import java.util.List;

public class Cart {
    static int unrelated() {
        return 0;
    }

    static int parse(String price) {
        return Integer.parseInt(price);
    }

    Cart(List<String> prices) {
        try {
            prices.forEach(price -> parse(price));
        } catch (RuntimeException error) {
            throw new IllegalStateException("bad basket", error);
        }
    }

    public static void main(String[] arguments) {
        new Cart(List.of("ten"));
    }
}
