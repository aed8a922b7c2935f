"""Telling a T1 scan's tissues apart, by their brightness and by where the template has them."""

import numpy as np
from scipy.special import softmax

from mvtc.arrays import Array, Floats
from mvtc.atlases.templates import tissue_templates
from mvtc.errors import InputError
from mvtc.images.alignment import deformation

_PRIORS_SMOOTHING_MM = 10
# Lets a clear signal overrule the template, as in wide ventricles.
_LEAST_PRIOR = 0.02
_BIAS_PASSES, _MIXTURE_PASSES = 3, 15


def segment(image: Floats, affine: Floats, alignment: Floats) -> Floats:
    """The shares of the TISSUES, (3, x, y, z), in an image on cubes that is 0 outside the brain."""
    mask = image > 0
    priors = _template_tissues(image, affine, alignment)[:, mask] + _LEAST_PRIOR
    tissues = np.zeros((3, *mask.shape), np.float32)
    tissues[:, mask], means = _fit_mixture(image[mask], priors)
    for _ in range(_BIAS_PASSES):
        # What the tissues' own brightness does not explain is bias.
        unexplained = image / np.maximum(np.tensordot(means, tissues, 1), 1e-9)
        corrected = image / _bias_field(unexplained, mask & (tissues[2] < 0.5))
        tissues[:, mask], means = _fit_mixture(corrected[mask], priors)
    grey, white, csf = means
    # The priors alone would make a plausible brain of any image.
    if not csf < grey < white:
        raise InputError("The scan is not T1-weighted: its white matter is not the brightest and its CSF the darkest.")
    return tissues


def _template_tissues(image: Floats, affine: Floats, alignment: Floats) -> Floats:
    """The template's shares, warped onto the image."""
    template, template_affine = tissue_templates(round(affine[0, 0]))
    mapping = deformation(image, affine, alignment, _PRIORS_SMOOTHING_MM)
    grids = {"image_world2grid": np.linalg.inv(template_affine), "out_shape": image.shape, "out_grid2world": affine}
    return np.array([mapping.transform_inverse(tissue, **grids) for tissue in template])


def _fit_mixture(values: Floats, priors: Floats) -> tuple[Floats, Floats]:
    """Shares and means of three Gaussians of one width. scikit-learn's and DIPY's mixtures take no prior by voxel."""
    # Bright vessels would otherwise widen the classes.
    values = np.minimum(values, np.quantile(values, 0.99))
    shares, log_priors = priors / priors.sum(axis=0), np.log(priors)
    for _ in range(_MIXTURE_PASSES):
        means = shares @ values / shares.sum(axis=1)
        squares = (values - means[:, None]) ** 2
        variance = max((shares * squares).sum() / len(values), 1e-6 * means.max() ** 2)
        shares = softmax(log_priors - squares / (2 * variance), axis=0)
    return shares, means


def _bias_field(image: Floats, mask: Array) -> Floats:
    from dipy.core.gradients import gradient_table
    from dipy.denoise.bias_correction import polynomial_bias_field_dwi

    # DIPY fits the field to a diffusion scan's unweighted volume; here that is the only one.
    unweighted = gradient_table(np.zeros(1), bvecs=np.zeros((1, 3)))
    return np.asarray(polynomial_bias_field_dwi(image[..., None], unweighted, mask=mask, order=2)[1])
