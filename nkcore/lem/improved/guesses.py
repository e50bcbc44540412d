"""Instantiating the model: the designs where it expects the lowest cost."""

import contextlib

import numpy as np

from nkcore.lem.improved.model import Model

DAMPINGS = np.array([1e-5, 0.05, 0.3, 1.5])  # from Newton's step to a short one down the slope
REACH = 3.0  # the longest step, where the known designs lie about 1 from the best


def guesses(model: Model) -> np.ndarray:
    """A few candidates, bold and cautious, between which the model's predictions can choose."""
    view = model.explanations
    coding = view.coding
    units = coding.units(view.centre[None])
    if len(coding.ordered):
        with contextlib.suppress(np.linalg.LinAlgError):  # a flat model points nowhere
            steps = _separate_steps(model) if view.whitening is None else _joint_steps(model, view.whitening)
            units = units + view.deviations * steps
    rows = coding.rows(units, coding.labels(view.centre))
    return np.concatenate([rows, coding.rows(units, _best_labels(model))]) if len(coding.nominal) else rows


def _best_labels(model: Model) -> np.ndarray:
    """Each nominal variable's value with the lowest main effect."""
    labels = model.explanations.known.labels.astype(np.int64)
    width, count = int(labels.max()) + 1, labels.shape[1]
    cells = (labels + width * np.arange(count)).ravel()
    effects = np.bincount(cells, model.coefficients.repeat(count), width * count).reshape(count, width)
    effects[np.arange(width) >= model.explanations.coding.levels[:, None]] = np.inf
    return effects.argmin(axis=1)


def _separate_steps(model: Model) -> np.ndarray:
    dampings = DAMPINGS[:, None] * (np.linalg.norm(model.gradient) + 1e-100)
    steps = -model.gradient / (np.maximum(model.hessian, 0) + dampings)
    return steps * _shortening(steps)


def _joint_steps(model: Model, whitening: np.ndarray) -> np.ndarray:
    view, gradient = model.explanations, model.gradient
    dampings = DAMPINGS * (np.linalg.norm(np.linalg.solve(whitening, gradient)) + 1e-100)
    systems = model.hessian + dampings[:, None, None] * (whitening @ whitening)
    steps = np.linalg.solve(systems, -gradient)
    steps *= _shortening(steps @ whitening) * np.where(steps @ gradient > 0, -1, 1)[:, None]
    coding, centre = view.coding, view.coding.units(view.centre)
    units = centre + view.deviations * steps
    pinned = coding.whole | (units < 0) | (units > 1)
    if pinned.all() or not pinned.any():
        return steps
    # Variables that were rounded, or that hit a bound, stay there while the others make up for it.
    reached = (coding.units(coding.rows(units, coding.labels(view.centre))) - centre) / view.deviations
    systems = np.where(pinned[:, :, None], np.eye(len(centre)), systems)
    again = np.linalg.solve(systems, np.where(pinned, reached, -gradient)[:, :, None])[:, :, 0]
    return np.concatenate([steps, np.where(pinned, reached, again * _shortening(again @ whitening))])


def _shortening(white_steps: np.ndarray) -> np.ndarray:
    return REACH / np.maximum(np.sqrt(np.vecdot(white_steps, white_steps)), REACH)[:, None]
