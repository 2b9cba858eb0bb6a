from isogloss.config.experiment import Analysis
from isogloss.dialects.areas import dialect_areas
from isogloss.dialects.variants import variant_map
from isogloss.dialects.words import regional_words
from isogloss.jobs.job import job
from isogloss.models.folder import load

with job(snakemake) as (inputs, outputs, params):
    analysis, model = Analysis.model_validate_json(params.settings), load(inputs[0])
    match analysis.kind:
        case "variants":
            finding = variant_map(model, analysis.variants)
        case "words":
            finding = regional_words(model, seed=params.seed)
        case "dialects":
            finding = dialect_areas(model, analysis.k, seed=params.seed)
    subject = " · ".join(analysis.variants) or analysis.kind.capitalize()
    finding.save(outputs.picture, title=f"{subject} ({params.note})" if params.note else None)
    finding.save(outputs.table)
