# The report, and the dialect maps that it shows.

from isogloss.report.contents import as_built
from isogloss.report.contents import PUBLISHED, TEMPLATES, sections_of

BUILT = as_built(EXPERIMENT)
SECTIONS = sections_of(BUILT)
SOURCES = [
    (split, source, *on_disk([source])) for split in ("train", *SPLITS) for source in getattr(DATA, split)
]
SOURCES += [(f"{split}, by {name}", source, *on_disk([source])) for (name, split), source in OUTSIDE.items()]

# The modules that the report loads by name. Its telling words come from an atlas.
REPORT_MODULES = [module for section in SECTIONS for module in section.modules()]
REPORT_MODULES += [module_of("atlas")] if of_kind("atlas") else []


rule report_page:
    """report.html, its figures and tables as files, and the config with every default filled in."""
    input:
        AREA,
        rules.scores.output,
        expand(POSTS, split=["train", *SCORED_SPLITS]),
        SCORED_PREDICTIONS,
        sorted({f"{OUT}/{path}" for section in SECTIONS for path in section.inputs(BUILT)}),
        [path for _, _, path in SOURCES],
        [PUBLISHED, *files_in(TEMPLATES)],
        rerun=unless_finished("report_page"),
    output:
        page=f"{OUT}/{paths.PAGE}",
        config=f"{OUT}/config.yaml",
        sections=[report_item(section) for section in SECTIONS],
        latex=[f"{OUT}/{section.latex_path}" for section in SECTIONS if isinstance(section, TableSection)],
    log:
        f"{OUT}/logs/report.log",
    benchmark:
        f"{BENCHMARKS}/report.tsv"
    conda:
        "../envs/isogloss.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000, 5),
        runtime=minutes(15, 0.05),
    params:
        experiment=BUILT.model_dump_json(),
        sources=SOURCES,
        code=code_hash("report", *REPORT_MODULES),
    script:
        "../workflow/scripts/report.py"


if EXPERIMENT.analyses:

    rule analyse:
        """A map of variants, regional words or dialect areas, as a picture and a table."""
        input:
            lambda wildcards: MODEL.format(method=EXPERIMENT.analyses[wildcards.name].method),
            rerun=unless_finished("analyse"),
        output:
            picture=f"{OUT}/{paths.ANALYSIS_PICTURE}",
            table=f"{OUT}/{paths.ANALYSIS_TABLE}",
        log:
            f"{OUT}/logs/analyse/{{name}}.log",
        benchmark:
            f"{BENCHMARKS}/analyse/{{name}}.tsv"
        wildcard_constraints:
            name=one_of(EXPERIMENT.analyses),
        conda:
            "../envs/isogloss.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(3000, 0, 3),
            runtime=minutes(10, 0, 0.1),
        params:
            settings=lambda wildcards: EXPERIMENT.analyses[wildcards.name].model_dump_json(),
            note=sample_note(DATA.train),
            seed=EXPERIMENT.seed,
            code=code_hash("analyse", module_of("atlas")),
        script:
            "../workflow/scripts/analyse.py"
