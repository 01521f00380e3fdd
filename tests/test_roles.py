"""What a path's name says of its purpose."""

import pytest

from atref._files import roles

PATHS = {
    "test": """
        tests/unit/cart.py test/cart.py shop/test_cart.py shop/cart_test.py shop/tests.py conftest.py
        src/cart.test.tsx src/cart.spec.ts src/__tests__/cart.js packages/shop/test/cart.js cypress/e2e/cart.cy.ts
        cart_test.go shop/testdata/cart.json
        core/src/test/java/Helper.java app/src/androidTest/Helper.kt src/main/java/CartTest.java shop/CartIT.java
        crates/shop/tests/cart.rs src/cart/tests.rs base/cart_unittest.cc lib/cart-test.c unittests/Cart.cpp
        spec/models/cart.rb lib/cart_spec.rb Shop.Tests/Cart.cs Shop.UnitTests/Cart.cs Shop/CartTests.cs
        src/Shop/Tests/Helper.php src/CartTest.php ext/cart.phpt
    """,
    "example": "examples/cart.py docs/example/cart.js _examples/cart.go samples/src/main/java/Cart.java",
    "generated": "uv.lock package-lock.json web/app.min.js api/cart.pb.go api/cart_pb2.py",
    "vendored": "vendor/a/b.go pip/_vendor/six.py third_party/zlib/zlib.h src/ThirdParty/a.cpp 3rdparty/a.c",
    "": """
        django/test/client.py src/latest.py src/contest.js src/Latest.java src/attestation/verify.go testing.py
        src/main/java/com/example/Cart.java src/main/java/org/shop/test/Runner.java src/KeySpec.java src/EXIT.java
        spec/protocol.md docs/api-spec.md pandas/type_spec.py src/example.py src/vendor.ts
    """,
}


@pytest.mark.parametrize("role", PATHS)
def test_a_path_has_the_role_that_its_language_gives_it(role):
    for path in PATHS[role].split():
        found = [one for one in PATHS if one and getattr(roles, f"is_{one}")(path)]
        assert found == role.split(), path
        assert roles.is_own_source(path) == (not role), path
