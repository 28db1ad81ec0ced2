"""The statistical model that ties work rates to measured times, and its most probable rates.

An error here is log(measured ÷ predicted). One network's errors on sibling devices and in several precisions
are nearly the same error, so they are split into independent parts: the network's mean error, each variant's
difference from that mean, and each device's difference from its variant's mean. Each part follows Student's
t distribution, so that a network with an unexplained error can't steer the rates.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from npusweep.analysis.calibration.measurements import GraphKind
from npusweep.analysis.calibration.rate_priors import Numbers, RatePriors, Setting

# The standard deviation of the error that a network has even if all its work runs at the fitted rates.
_COMMON_DEVIATION = 0.04
# The errors of a variant and of a device within it, as shares of the error of a whole network.
_VARIANT_SHARE, _DEVICE_SHARE = 0.7, 0.6
# A measurement of a graph that is only close to ours is more uncertain. A probe is less so, because it is
# made of typical layers and leaves the toolchain few choices.
_DOUBTS: dict[GraphKind, float] = {"same": 1, "near": 2, "probe": 0.3, "check": 0.3}
_DEGREES_OF_FREEDOM = 2
# A rate's logarithm is held below its ceiling by a penalty with this standard deviation.
_CEILING_DEVIATION = 0.02


class Observation(NamedTuple):
    setting: Setting
    network: str
    # What sets the measurement apart from the network's others on the same device, such as its precision.
    variant: Hashable
    measured_ms: float
    graph: GraphKind
    harness: str | None


class RateProblem:
    """The observations of one fit.

    Rates are given as logarithms, with a row per setting and the columns of `RatePriors`. `work_ms` has a
    row per observation, with the predicted time in each column.
    """

    def __init__(self, priors: RatePriors, observations: Sequence[Observation]) -> None:
        settings, self._start, self._ceilings = priors.settings, priors.start, priors.ceilings
        self._effects = priors.effects([one.setting for one in observations])
        self._scatter = priors.scatter
        self._rows = np.array([settings.index(one.setting) for one in observations])
        self._measured = np.log([one.measured_ms for one in observations])
        self._doubts = np.array([_DOUBTS[one.graph] for one in observations])
        in_network = _membership([one.network for one in observations])
        in_variant = _membership([(one.network, one.variant) for one in observations])
        of_network, of_variant, each = _means(in_network), _means(in_variant), eye_array(len(observations))
        in_its_network = of_variant @ in_network.T @ of_network
        self._contrasts = csr_array(
            vstack([of_network, of_variant - in_its_network, each - in_variant.T @ of_variant])
        )
        self._contrast_sizes = csr_array(
            vstack([of_network, _VARIANT_SHARE * of_variant, _DEVICE_SHARE * each])
        )
        self._position = np.zeros(self._effects.shape[1])

    @property
    def log_rates(self) -> Numbers:
        """The rates that the last call of `improve` reached, or else the starting rates."""
        return np.minimum(self._log_rates(self._position), self._ceilings)

    def improve(self, work_ms: Numbers, tolerance: float = 1) -> Numbers:
        """Move to the most probable rates, assuming that each kind's time is inverse to its rate.

        `work_ms` must be for the present rates. The result is what it becomes at the new rates under that
        assumption. A `tolerance` above 1 takes fewer errors for outliers, which suits a first step.
        """
        work = work_ms * np.exp(self.log_rates[self._rows])
        sizes = self._sizes(work_ms) * tolerance

        def loss_and_gradient(position: Numbers) -> tuple[float, Numbers]:
            log_rates = self._log_rates(position)
            times = work * np.exp(-log_rates[self._rows])
            errors = self._errors(times) / sizes
            excess = np.maximum(0, log_rates - self._ceilings) / _CEILING_DEVIATION
            loss = (_DEGREES_OF_FREEDOM + 1) * np.log1p(errors**2 / _DEGREES_OF_FREEDOM).sum()
            by_observation = self._contrasts.T @ (_weights(errors) * errors / sizes)
            by_rate = excess / _CEILING_DEVIATION
            np.add.at(by_rate, self._rows, by_observation[:, None] * _shares(times))
            return (
                (loss + (excess**2).sum() + position @ position) / 2,
                self._effects.T @ by_rate.ravel() + position,
            )

        self._position = minimize(loss_and_gradient, self._position, jac=True, method="L-BFGS-B").x
        return np.asarray(work * np.exp(-self.log_rates[self._rows]))

    def deviations(self, work_ms: Numbers) -> Numbers:
        """Return the standard deviation of each kind's log time in a new network, for each setting.

        It combines what the observations leave unknown about the rate with the scatter between networks.
        """
        count, kinds = work_ms.shape
        places = (
            np.repeat(np.arange(count), kinds),
            (self._rows[:, None] * kinds + np.arange(kinds)).ravel(),
        )
        shares = csr_array((_shares(work_ms).ravel(), places), (count, self._effects.shape[0]))
        sizes = self._sizes(work_ms)
        weights = np.sqrt(_weights(self._errors(work_ms) / sizes)) / sizes
        jacobian = (diags_array(weights) @ self._contrasts @ shares @ self._effects).toarray()
        factor = cholesky(jacobian.T @ jacobian + np.eye(len(self._position)), lower=True)
        variances = (solve_triangular(factor, self._effects.T.toarray(), lower=True) ** 2).sum(axis=0)
        return np.asarray(np.sqrt(variances.reshape(-1, kinds) + self._scatter**2))

    def _log_rates(self, position: Numbers) -> Numbers:
        return np.asarray(self._start + (self._effects @ position).reshape(self._start.shape))

    def _errors(self, work_ms: Numbers) -> Numbers:
        return np.asarray(self._contrasts @ (self._measured - np.log(work_ms.sum(axis=1))))

    def _sizes(self, work_ms: Numbers) -> Numbers:
        """Return the usual size of each error. It is larger where the time rests on more variable work."""
        scatter = np.linalg.norm(_shares(work_ms) * self._scatter[self._rows], axis=1)
        return np.asarray(self._contrast_sizes @ (np.hypot(_COMMON_DEVIATION, scatter) * self._doubts))


def _shares(work_ms: Numbers) -> Numbers:
    return np.asarray(work_ms / work_ms.sum(axis=1, keepdims=True))


def _weights(errors: Numbers) -> Numbers:
    return (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + errors**2)


def _membership(labels: Sequence[Hashable]) -> csr_array:
    """Return a matrix with a row for each distinct label, which has a 1 wherever that label stands."""
    rows = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    codes = np.array([rows[label] for label in labels])
    return csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


def _means(membership: csr_array) -> csr_array:
    return csr_array(diags_array(1 / membership.sum(axis=1)) @ membership)
