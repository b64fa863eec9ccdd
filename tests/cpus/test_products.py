from cpus import compute, worst


def test_the_worst_products_are_exact(tmp_path):
    exact = worst.write(tmp_path)
    assert all((sums == exact).all() for sums in compute.products(tmp_path).values())
