import runpy

import numpy as np
import pytest

import nkcore
from nkcore.checking.check import check
from nkcore.study.bundled import ROOT, STUDIES


def test_todd_s_files_are_read_in_their_layout(small_paper, tmp_path):
    schedules = list(runpy.run_path(ROOT / STUDIES / "todd2020_data.py")["SCHEDULES"])
    with nkcore.Results(small_paper) as results:
        for learning, genes in (("steepest", 15), ("stochastic", 1)):
            for suffix, inheritance in (("nonlamarck", "darwinian"), ("lamarck", "lamarckian")):
                query = (
                    "SELECT peak_best FROM summary WHERE genes_examined = ? AND inheritance = ? ORDER BY "
                    "k, list_position(?, schedule)"
                )
                values = np.reshape(results.sql(query, genes, inheritance, schedules).fetchall(), (15, 7))
                np.savetxt(tmp_path / f"5000_{learning}_{suffix}.dat", values, delimiter=",")
        for at in (0, 3, 6):
            for letter, series in (("a", "mean"), ("b", "best")):
                query = (
                    f"SELECT {series} FROM curves WHERE k = 6 AND genes_examined = 15 AND inheritance = "
                    "'darwinian' AND schedule = ? ORDER BY step"
                )
                np.savetxt(tmp_path / f"c{at}_{letter}_m.dat", results.sql(query, schedules[at]).fetchall())
    study = ROOT / STUDIES / "todd2020.yaml"
    assert check(study, tmp_path, 40)
    values[3, 3] += 0.03
    np.savetxt(tmp_path / "5000_stochastic_lamarck.dat", values, delimiter=",")
    assert not check(study, tmp_path, 40)
    (tmp_path / "c3_a_m.dat").write_text("1\n2\n")
    with pytest.raises(nkcore.InputError, match=r"c3_a_m\.dat should have the shape"):
        check(ROOT / STUDIES / "todd2020-as-written.yaml", tmp_path, name="todd2020")
