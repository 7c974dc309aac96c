"""Draw a plot as inline SVG."""

import io

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from hatesieve.evaluation.reports.page import Plot

_COLOURS = ("#0b6bcb", "#d9730d", "#1a1a1a")
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hatesieve",
    "font.size": 10,
    "axes.axisbelow": True,
}


def svg(plot: Plot) -> str:
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(6.4, 3.2), layout="constrained")
        axes = figure.subplots()
        for (name, (x, y)), colour, marker in zip(
            plot.series.items(), _COLOURS, "o^*", strict=False
        ):
            if plot.kind == "lines":
                axes.plot(x, y, label=name, color=colour, marker=marker, markersize=3)
            elif plot.kind == "dots":
                axes.scatter(
                    x,
                    y,
                    label=name,
                    color=colour,
                    marker=marker,
                    alpha=0.7,
                    s=160 if len(x) == 1 else 24,
                )
            else:
                axes.bar(x, y, width=0.9 * (x[1] - x[0] if len(x) > 1 else 1), color=colour)
        if plot.kind in ("lines", "dots"):
            axes.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03))
            axes.legend(frameon=False)
            for axis in (axes.yaxis, axes.xaxis)[: 1 + (plot.kind == "dots")]:
                axis.set_major_formatter(PercentFormatter(1))
        elif plot.kind == "counts":
            axes.set_yscale("symlog", linthresh=1, linscale=0.3)
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
        axes.grid(color="#e4e4e4")
        axes.spines[["top", "right"]].set_visible(False)
        drawing = io.StringIO()
        figure.savefig(
            drawing, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return "<svg" + drawing.getvalue().partition("<svg")[2]
