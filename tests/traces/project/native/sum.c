int untidy(void) {
    int unused;
    return 0;
}

int sum(int first) {
    return first + second;
}
