import qbj


def test_every_public_name_loads():
    assert "compare" in qbj.__all__
    assert all(getattr(qbj, name) is not None for name in qbj.__all__)
