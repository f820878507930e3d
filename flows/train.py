"""Training, as a part of the ingestion flow. It is imported only when it is needed, since it loads PyTorch."""

from pathlib import Path

from kgpop.flows.runner import Runner
from kgpop.flows.tasks import stage
from kgpop.steps import calibration, choices, training
from kgpop.steps.job import Job

plan_folds = stage("align", training.plan_folds)
make_bags = stage("make bags", training.make_bags)
TRAINERS = {
    "mlnrnn": stage("train MLNRNN", training.train_network, runs_model=True),
    "selector": stage("train the selector", training.train_network, runs_model=True),
    "reader": stage("train the reader", training.train_network, runs_model=True),
}
check_labels = stage("check the labels", training.check_labels, runs_model=True)
train_sieve = stage("train the sieve", training.train_sieve, runs_model=True)
calibrate = stage("calibrate", calibration.calibrate_shard, "calibrate {shard}", runs_model=True)
fit_fuser = stage("fit the fuser", calibration.fit_fuser, runs_model=True)
audit = stage("audit", calibration.audit, runs_model=True)
seal = stage("seal the model", training.seal)
worth_of = stage("judge the current model", calibration.worth_of, runs_model=True)


def train(run: Runner, job: Job, shards: list[str], notes: list[str]) -> str:
    """Train a model, and return its id unless the job's own model is better."""

    def fit(name: str) -> None:
        run.map(TRAINERS[name], [{"fold": fold, "name": name} for fold in folds], is_large=True)

    def score_hidden_subjects(pairs: list[tuple[training.Fold, Path]]) -> None:
        calls = [
            {"fold": fold, "folder": folder, "shard": shard}
            for fold, folder in pairs
            for shard in job.workspace.shards.missing(fold.calibration(folder), shards)
        ]
        run.map(calibrate, calls)

    run.release()
    folds = run.call(plan_folds, job=job, shards=shards)
    for fold in folds:
        run.call(make_bags, fold=fold)
    fit("mlnrnn")
    fit("selector")
    if job.settings.second_look:
        for fold in folds if job.settings.active_checker else ():
            run.call(check_labels, fold=fold)
        fit("reader")
    for fold in folds:
        run.call(train_sieve, fold=fold)
    if len(shards) > 1:  # else training took too little memory to be worth new processes
        run.release()
    score_hidden_subjects([(fold, fold.folder) for fold in folds])
    worth = run.call(fit_fuser, folds=folds)
    run.call(audit, fold=folds[0])
    model: str = run.call(seal, fold=folds[0])
    if not job.model:
        return model
    current = job.model_folder
    score_hidden_subjects([(folds[0], current)])
    return choices.better_model((model, worth), (job.model, run.call(worth_of, fold=folds[0], folder=current)), notes)
