"""hatesieve audit"""

from typing import Annotated

from typer import Option

from hatesieve.cli.options import ModelOptions, listed, with_option_groups
from hatesieve.cli.other_models import OtherModelOptions
from hatesieve.cli.reporting import OutputOptions
from hatesieve.cli.terminal import progress_bar
from hatesieve.text.back_translation import FROM_ENGLISH, TO_ENGLISH, BackTranslator


@with_option_groups
def audit(
    scoring: ModelOptions,
    other: OtherModelOptions,
    output: OutputOptions,
    only: Annotated[
        list[str] | None, Option(metavar="PART,…", help="hatecheck, identities or perturbations.")
    ] = None,
    sample: Annotated[
        int, Option(help="Texts for each identity word and each side of a perturbation.")
    ] = 100,
    seed: Annotated[int, Option(help="Chooses the sample and its disguises.")] = 0,
    back_translate: Annotated[
        bool, Option("--back-translate", help="Add back-translation, which downloads two models.")
    ] = False,
    translators: Annotated[
        tuple[str, str],
        Option(metavar="FROM_ENGLISH TO_ENGLISH", help="Hugging Face translation models."),
    ] = (FROM_ENGLISH, TO_ENGLISH),
    pivot: Annotated[str, Option(metavar="CODE", help="The translators' other language.")] = "ar",
) -> None:
    """Test a model with HateCheck, identity words and disguised text."""
    from hatesieve import evaluation
    from hatesieve.evaluation.auditing import texts_for_other_model
    from hatesieve.evaluation.suites import PARTS, load_suites

    output.check(other.predictions)
    parts = listed(only) or PARTS
    wanted = back_translate or translators != (FROM_ENGLISH, TO_ENGLISH)
    translator = BackTranslator(*translators, other=pivot) if wanted else None
    if other.export:
        suites = load_suites(parts, sample=sample, seed=seed, translator=translator)
        other.write(texts_for_other_model(suites), None, force=output.force)
        return
    model, threshold = other.model(scoring, "hate")
    with progress_bar("texts") as progress:
        result = evaluation.audit(
            model,
            parts=parts,
            sample=sample,
            seed=seed,
            threshold=threshold,
            translator=translator,
            progress=progress,
        )
    output.show(result)
