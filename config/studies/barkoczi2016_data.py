"""For `nkcore check`: Barkoczi and Galesic's names for K, for networks and for their two controls."""

LIMITS = {"rms_z": 1.5}


def translate(row: dict) -> dict:
    if "k" in row:
        row["epistasis"] = row.pop("k")
    if row.get("imitation") == "none":
        return {key: value for key, value in row.items() if key not in ("sample", "network")}
    if row.get("imitation") == "copy_only":
        row |= {"imitation": "best", "sample": 1, "learning": "none"}
    if row.get("network") == "fully-connected":
        row["network"] = "complete"
    return row
