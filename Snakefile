# isogloss: from posts to models, predictions, scores and a report. See README.md, and start at rules/all.smk.


# A module keeps our names and wildcard constraints apart from those of a workflow that includes this file.
module isogloss_rules:
    snakefile:
        "rules/all.smk"
    config:
        dict(config)


use rule * from isogloss_rules


# A workflow has one handler of each kind, so inside another we leave them to it.
if workflow.snakefile == workflow.main_snakefile:
    from isogloss.jobs.run import Run

    RUN = Run(isogloss_rules.OUT, isogloss_rules.EXPERIMENT.metric)

    onstart:
        RUN.start()

    onsuccess:
        RUN.print_summary()
