"""Training, as a part of the ingestion flow. It is imported only when it is needed, since it loads PyTorch."""

from pathlib import Path

from kgpop.flows import tasks
from kgpop.flows.runner import Runner
from kgpop.flows.tasks import stage
from kgpop.steps import calibration, choices, training
from kgpop.steps.job import Job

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
worth_of = stage("judge the current model", calibration.worth_of, runs_model=True)


def train(run: Runner, job: Job, shards: list[str], notes: list[str]) -> str:
    """Make a model, and return its id unless the job's own model is better."""
    run.release()
    plan, described, remarks = run.call(tasks.plan, job=job, shards=shards)
    notes += remarks
    checked = run.call(tasks.fit_checker, job=job, shards=shards, described=described) if described else []
    folds = [training.Fold(job, shards, plan, number) for number in range(len(plan.folds))]
    worth = _train_networks(run, folds) if folds else 0.0
    model: str = run.call(tasks.seal, job=job, plan=plan, checked=checked, folder=folds[0].folder if folds else None)
    if not (job.model and folds and job.learned):
        return model
    current = job.model_folder
    _score_hidden_subjects(run, [(folds[0], current)])
    return choices.better_model((model, worth), (job.model, run.call(worth_of, fold=folds[0], folder=current)), notes)


def _train_networks(run: Runner, folds: list[training.Fold]) -> float:
    """Return their worth."""
    job, shards = folds[0].job, folds[0].shards

    def fit(name: str) -> None:
        run.map(TRAINERS[name], [{"fold": fold, "name": name} for fold in folds], is_large=True)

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
    _score_hidden_subjects(run, [(fold, fold.folder) for fold in folds])
    worth: float = run.call(fit_fuser, folds=folds)
    run.call(audit, fold=folds[0])
    return worth


def _score_hidden_subjects(run: Runner, pairs: list[tuple[training.Fold, Path]]) -> None:
    calls = [
        {"fold": fold, "folder": folder, "shard": shard}
        for fold, folder in pairs
        for shard in fold.job.workspace.shards.missing(fold.calibration(folder), fold.shards)
    ]
    run.map(calibrate, calls)
