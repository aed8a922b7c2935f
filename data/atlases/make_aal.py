"""Rebuild aal.csv from the AAL label image in Debian's mricron-data package.

Usage: python data/atlases/make_aal.py /usr/share/mricron/templates
Then run make_others.py, which adds the networks.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from nilearn.image import coord_transform, load_img
from scipy.ndimage import center_of_mass

STRUCTURES = {
    "Frontal": {
        "Precentral": "precentral gyrus",
        "Frontal_Sup": "superior frontal gyrus",
        "Frontal_Sup_Orb": "superior orbital frontal gyrus",
        "Frontal_Mid": "middle frontal gyrus",
        "Frontal_Mid_Orb": "middle orbital frontal gyrus",
        "Frontal_Inf_Oper": "inferior frontal gyrus, opercular",
        "Frontal_Inf_Tri": "inferior frontal gyrus, triangular",
        "Frontal_Inf_Orb": "inferior frontal gyrus, orbital",
        "Rolandic_Oper": "Rolandic operculum",
        "Supp_Motor_Area": "supplementary motor area",
        "Olfactory": "olfactory cortex",
        "Frontal_Sup_Medial": "medial superior frontal gyrus",
        "Frontal_Med_Orb": "medial orbital frontal gyrus",
        "Rectus": "gyrus rectus",
        "Paracentral_Lobule": "paracentral lobule",
    },
    "Limbic": {
        "Insula": "insula",
        "Cingulum_Ant": "anterior cingulate",
        "Cingulum_Mid": "middle cingulate",
        "Cingulum_Post": "posterior cingulate",
        "Hippocampus": "hippocampus",
        "ParaHippocampal": "parahippocampal gyrus",
        "Amygdala": "amygdala",
    },
    "Occipital": {
        "Calcarine": "calcarine cortex",
        "Cuneus": "cuneus",
        "Lingual": "lingual gyrus",
        "Occipital_Sup": "superior occipital gyrus",
        "Occipital_Mid": "middle occipital gyrus",
        "Occipital_Inf": "inferior occipital gyrus",
        "Fusiform": "fusiform gyrus",
    },
    "Parietal": {
        "Postcentral": "postcentral gyrus",
        "Parietal_Sup": "superior parietal lobule",
        "Parietal_Inf": "inferior parietal lobule",
        "SupraMarginal": "supramarginal gyrus",
        "Angular": "angular gyrus",
        "Precuneus": "precuneus",
    },
    "Subcortical": {"Caudate": "caudate", "Putamen": "putamen", "Pallidum": "pallidum", "Thalamus": "thalamus"},
    "Temporal": {
        "Heschl": "Heschl's gyrus",
        "Temporal_Sup": "superior temporal gyrus",
        "Temporal_Pole_Sup": "superior temporal pole",
        "Temporal_Mid": "middle temporal gyrus",
        "Temporal_Pole_Mid": "middle temporal pole",
        "Temporal_Inf": "inferior temporal gyrus",
    },
}
LOBULES = {
    "Crus1": "crus I", "Crus2": "crus II", "1_2": "I–II", "3": "III", "4_5": "IV–V", "6": "VI", "7": "VII",
    "7b": "VIIb", "8": "VIII", "9": "IX", "10": "X",
}  # fmt: skip
SIDES = {"L": "Left", "R": "Right"}


def describe(label: str) -> dict[str, str]:
    """Readable name, lobe and hemisphere of an AAL label."""
    if label.startswith("Vermis_"):
        return {"name": f"Vermis {LOBULES[label[7:]]}", "lobe": "Cerebellum", "hemisphere": "Midline"}
    structure, side = label[:-2], SIDES[label[-1]]
    if structure.startswith("Cerebelum_"):
        lobe, words = "Cerebellum", f"cerebellum {LOBULES[structure[10:]]}"
    else:
        lobe = next(lobe for lobe, members in STRUCTURES.items() if structure in members)
        words = STRUCTURES[lobe][structure]
    return {"name": f"{side} {words}", "lobe": lobe, "hemisphere": side}


def main(templates: Path) -> None:
    listed = pd.read_csv(templates / "aal.nii.txt", sep=r"\s+", names=["value", "label", "id"])
    image = load_img(templates / "aal.nii.gz")
    voxels = np.asarray(image.dataobj)
    centres = np.array(center_of_mass(voxels > 0, voxels, listed["value"].tolist()))
    x, y, z = coord_transform(*centres.T, image.affine)
    described = pd.DataFrame([describe(label) for label in listed["label"]])
    table = listed[["id", "label"]].join(described).assign(x=x, y=y, z=z)
    table.to_csv(Path(__file__).with_name("aal.csv"), index=False, float_format="%.1f")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
