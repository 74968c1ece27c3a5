"""The works behind the methods."""

# Each work's authors as cited in a sentence, its year, and the rest of its reference.
WORKS = {
    "vif": ("Marquardt", 1970, "Generalized inverses, ridge regression, biased linear estimation, "
            "and nonlinear estimation. *Technometrics* 12, 591–612"),
    "gvif": ("Fox and Monette", 1992, "Generalized collinearity diagnostics. *Journal of the "
             "American Statistical Association* 87, 178–183"),
    "hc3": ("MacKinnon and White", 1985, "Some heteroskedasticity-consistent covariance matrix "
            "estimators with improved finite sample properties. *Journal of Econometrics* 29, "
            "305–325"),
    "jackknife": ("Hansen", 2026, "Jackknife standard errors for clustered regression. *Review of "
                  "Economic Studies*, doi:10.1093/restud/rdag050"),
    "gls": ("Prais and Winsten", 1954, "*Trend estimators and serial correlation*. Cowles "
            "Commission Discussion Paper 383"),
    "firth": ("Firth", 1993, "Bias reduction of maximum likelihood estimates. *Biometrika* 80, "
              "27–38"),
    "double_selection": ("Belloni, Chernozhukov and Hansen", 2014, "Inference on treatment effects "
                         "after selection among high-dimensional controls. *Review of Economic "
                         "Studies* 81, 608–650"),
    "shapley": ("Grömping", 2007, "Estimators of relative importance in linear regression based on "
                "variance decomposition. *The American Statistician* 61, 139–147"),
    "overlap": ("Nadeau and Bengio", 2003, "Inference for the generalization error. *Machine "
                "Learning* 52, 239–281"),
    "ridge": ("Hoerl and Kennard", 1970, "Ridge regression: biased estimation for nonorthogonal "
              "problems. *Technometrics* 12, 55–67"),
    "lasso": ("Tibshirani", 1996, "Regression shrinkage and selection via the lasso. *Journal of "
              "the Royal Statistical Society B* 58, 267–288"),
    "elastic_net": ("Zou and Hastie", 2005, "Regularization and variable selection via the elastic "
                    "net. *Journal of the Royal Statistical Society B* 67, 301–320"),
    "adaptive_lasso": ("Zou", 2006, "The adaptive lasso and its oracle properties. *Journal of the "
                       "American Statistical Association* 101, 1418–1429"),
    "fused_lasso": ("Tibshirani, Saunders, Rosset, Zhu and Knight", 2005, "Sparsity and smoothness "
                    "via the fused lasso. *Journal of the Royal Statistical Society B* 67, 91–108"),
    "pcr": ("Massy", 1965, "Principal components regression in exploratory statistical research. "
            "*Journal of the American Statistical Association* 60, 234–256"),
    "pls": ("Wold, Sjöström and Eriksson", 2001, "PLS-regression: a basic tool of chemometrics. "
            "*Chemometrics and Intelligent Laboratory Systems* 58, 109–130"),
}  # fmt: skip


class Citations:
    """Cites works in a paragraph, and remembers which."""

    def __init__(self) -> None:
        self._cited: set[tuple[str, int, str]] = set()

    def __call__(self, key: str) -> str:
        """Empty for a method that has no one source."""
        if key not in WORKS:
            return ""
        self._cited.add(work := WORKS[key])
        return f"({work[0]} {work[1]})"

    @property
    def references(self) -> list[str]:
        return [f"{authors} ({year}). {rest}." for authors, year, rest in sorted(self._cited)]
