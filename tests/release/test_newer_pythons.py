import sys

import pytest

import gas


def test_an_ability_can_have_annotated_fields_of_its_own():
    class Dash(gas.Ability):
        distance: float = 3
        speed: float = 2

    assert gas.World().spawn("hero", abilities=[Dash]).activate(Dash)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")
def test_an_ability_can_be_annotated_with_what_is_defined_later():
    class Dash(gas.Ability):
        trail: Later = None  # noqa: F821

        async def activate(self) -> Later:  # noqa: F821
            self.commit()

    assert gas.World().spawn("hero", abilities=[Dash]).activate(Dash)
