import pytest

from nkcore import InputError, Real
from nkcore.figures.logic_diagram import illustration_figure, logic_diagram
from nkcore.lem.illustration import SPACE, illustration
from nkcore.lem.space import Space


def test_a_diagram_has_a_cell_for_each_design_and_shades_those_covered():
    step = illustration()[1]
    cells = logic_diagram(SPACE, {"H-group": step.high}, step.hypothesis).to_dict()["data"]["values"]
    assert len({(cell["down"], cell["across"]) for cell in cells}) == 24
    shaded = [(cell["down"], cell["across"], cell["mark"]) for cell in cells if cell["shade"] != "white"]
    assert shaded == [("0, 1", "0, 1", "H-group"), ("0, 1", "0, 2", None)]


def test_the_illustration_renders_with_its_marks(tmp_path):
    illustration_figure().save(tmp_path / "figure.svg")
    svg = (tmp_path / "figure.svg").read_text()
    assert svg.count('aria-roledescription="rect mark"') == 6 * 24
    assert "value: 9" in svg


def test_real_variables_are_refused():
    with pytest.raises(InputError, match="no real variable"):
        logic_diagram(Space({"x": Real(0, 1)}), {})
