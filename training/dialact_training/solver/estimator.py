"""`SparseLogLinear`: the solver behind scikit-learn's interface."""

import warnings
from collections.abc import Iterable, Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from dialact_training.solver.compiled import Floats
from dialact_training.solver.design import Design
from dialact_training.solver.loss import SoftmaxLoss
from dialact_training.solver.newton import Solver
from dialact_training.solver.penalties import Penalty, PenaltyName, make_penalty

LARGEST_UNIT = 1e-3  # `tol` is relative to alpha, or to this if alpha is larger or absent.


class SparseLogLinear(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Multinomial logistic regression with the penalties of Chen, Wang and Rudnicky (2013).

    Minimises the weighted mean loss plus `alpha` times the penalty. Intercepts go free.

    Parameters
    ----------
    penalty : "none", "lasso", "ridge", "elastic_net", "group_lasso", "l1_inf" or
        "sparse_group_lasso".
    alpha : The strength, scaled as in glmnet.
    l1_ratio : The lasso's share of the elastic net or the sparse group lasso.
    groups : Each feature's set, as integers from 0. A group is then one set for one class, as in
        the paper. With None, a group is one feature across all classes.
    group_weights : What multiplies `alpha` in each group: (sets,) or (sets, classes), or
        (features,) without `groups`. Under "l1_inf", a feature takes the weight of its set.
    tol : Stop once no weight is further from its optimality condition than `tol * alpha`.
        Here alpha counts as 0.001 if it is larger, or if there is no penalty.
    max_iter : The most Newton steps to take. Reaching it gives a `ConvergenceWarning`.
    warm_start : Start `fit` from the last fit's weights.

    Attributes
    ----------
    coef_ : (classes, features), also for two classes. Zeros are exact.
    intercept_ : (classes,), summing to zero.
    objective_, violation_, n_iter_ : The objective, the measure of optimality and the steps taken.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "penalty": [StrOptions(set(get_args(PenaltyName)))],
        "alpha": [Interval(Real, 0, None, closed="left")],
        "l1_ratio": [Interval(Real, 0, 1, closed="both")],
        "groups": ["array-like", None],
        "group_weights": ["array-like", None],
        "tol": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "warm_start": ["boolean"],
    }

    def __init__(
        self,
        penalty: PenaltyName = "elastic_net",
        *,
        alpha: float = 3e-4,
        l1_ratio: float = 0.5,
        groups: ArrayLike | None = None,
        group_weights: ArrayLike | None = None,
        tol: float = 1e-2,
        max_iter: int = 200,
        warm_start: bool = False,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.groups = groups
        self.group_weights = group_weights
        self.tol = tol
        self.max_iter = max_iter
        self.warm_start = warm_start

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to a sparse or dense (rows, features) matrix."""
        return self._solve(self._prepare(X, y, sample_weight))

    def path(
        self, X: Any, y: ArrayLike, alphas: Iterable[float], sample_weight: ArrayLike | None = None
    ) -> Iterator[Self]:
        """A fitted copy for each alpha, each started from the last. Give the largest first.

        Fits are made as they are asked for, so a caller can stop early.
        """
        template = clone(self)
        solver = template._prepare(X, y, sample_weight)
        learned = {name: value for name, value in vars(template).items() if name.endswith("_")}
        for alpha in alphas:
            model = clone(self).set_params(alpha=alpha)
            model._validate_params()
            vars(model).update(learned)
            yield model._solve(solver)

    def decision_function(self, X: Any) -> Floats:
        """Scores, (rows, classes). For two classes, the log odds of the second, (rows,)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(softmax(self._scores(X), axis=1))

    def predict_log_proba(self, X: Any) -> Floats:
        return np.asarray(log_softmax(self._scores(X), axis=1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, accept_sparse=("csr", "csc"), reset=False)
        return np.asarray(X @ self.coef_.T + self.intercept_)

    def _prepare(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> Solver:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse=("csr", "csc"), dtype=np.float64)
        check_classification_targets(y)
        row_weights = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        if not row_weights.any():
            raise ValueError("Every sample weight is zero. At least one must be positive.")
        classes, labels = np.unique(np.asarray(y), return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"Fitting needs two classes or more, but y has one class: {classes}.")
        start = None
        if self.warm_start and hasattr(self, "coef_"):
            if self.coef_.shape[1] != X.shape[1] or not np.array_equal(classes, self.classes_):
                raise ValueError("A warm start needs the features and classes of the last fit.")
            start = np.vstack([self.coef_.T, self.intercept_])
        self.classes_: NDArray[Any] = classes
        return Solver(Design.of(X), SoftmaxLoss(labels, row_weights, len(classes)), start)

    def _solve(self, solver: Solver) -> Self:
        penalised = self.penalty != "none" and self.alpha > 0
        tolerance = self.tol * (min(self.alpha, LARGEST_UNIT) if penalised else LARGEST_UNIT)
        outcome = solver.solve(self._penalty(), tolerance=tolerance, max_steps=self.max_iter)
        if not outcome.violation <= tolerance:
            warnings.warn(
                f"The weights are {outcome.violation:.2g} from optimal after {outcome.n_steps} "
                f"steps, and {tolerance:.2g} was asked for. Raise max_iter, tol or alpha, or "
                "scale the features.",
                ConvergenceWarning,
                stacklevel=3,
            )
        weights, intercepts = solver.coefficients()
        self.coef_: Floats = weights.T
        self.intercept_: Floats = intercepts
        self.objective_, self.violation_, self.n_iter_ = outcome
        return self

    def _penalty(self) -> Penalty:
        n_features, n_classes = self.n_features_in_, len(self.classes_)
        sets = np.arange(n_features) if self.groups is None else np.asarray(self.groups)
        if sets.shape != (n_features,) or sets.dtype.kind not in "iu" or sets.min() < 0:
            raise ValueError(f"groups must be {n_features} integers from 0, one for each feature.")
        n_sets = int(sets.max()) + 1
        weights = np.ones(n_sets) if self.group_weights is None else self.group_weights
        strengths = np.asarray(weights, dtype=np.float64)
        shapes: list[tuple[int, ...]] = [(n_sets,)]
        if self.groups is not None and self.penalty != "l1_inf":
            shapes.append((n_sets, n_classes))
        if strengths.shape not in shapes or not (np.isfinite(strengths) & (strengths >= 0)).all():
            allowed = " or ".join(map(str, shapes))
            raise ValueError(f"group_weights must be finite, not negative and of shape {allowed}.")
        return make_penalty(
            self.penalty,
            alpha=float(self.alpha),
            l1_ratio=float(self.l1_ratio),
            feature_sets=sets.astype(np.intp),
            set_strengths=np.broadcast_to(strengths.reshape(n_sets, -1), (n_sets, n_classes)),
            across_classes=self.groups is None,
        )
