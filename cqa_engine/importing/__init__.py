"""Importing saved history: read everything into a stage, and only then merge it into the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cqa_engine.announcements import announce_change
from cqa_engine.errors import BadInputError
from cqa_engine.importing.census import Census
from cqa_engine.importing.job import Job, Request
from cqa_engine.importing.reading import Reading
from cqa_engine.progress import Progress, silent
from cqa_engine.records import Origin, Source
from cqa_engine.sources.addresses import host_of
from cqa_engine.sources.saved_files import saved_files
from cqa_engine.store import turns
from cqa_engine.store.database import Store
from cqa_engine.store.stage import open_stage
from cqa_engine.store.staging import COLUMNS


@dataclass
class Summary:
    """What one import held for one site."""

    site: str
    questions: int = 0
    new_questions: int = 0
    answers: int = 0
    verdicts: int = 0
    seen_at: float | None = None
    notes: list[str] = field(default_factory=list)


def import_paths(
    store: Store,
    paths: Iterable[Path],
    *,
    site: str | None = None,
    since: float | None = None,
    tags: Sequence[str] = (),
    progress: Progress = silent,
) -> list[Summary]:
    """Bad input leaves the store as it was. After an interruption, the same call goes on from where it stopped."""
    given = list(dict.fromkeys(Path(path).resolve() for path in paths))
    files = list({file.path: file for path in given for file in saved_files(path)}.values())
    host = site and host_of(site if "://" in site else f"https://{site}")
    request = Request(files, host, since, frozenset(tag.lower() for tag in tags))
    with open_stage(store.home, request.key) as stage:
        job = Job(request, stage)
        if not job.bookmark.is_staged:
            Reading(job, progress).run()
            _check_found(job, given)
            job.bookmark.is_staged = True
            job.bookmark.stored_before = {host: _stored_questions(store, host) for host in _sites(job)}
            job.checkpoint()
        try:
            _merge(store, job, progress)
        finally:
            announce_change(store.home)
        return [_summary(store, job, host) for host in _sites(job)]


def _sites(job: Job) -> list[str]:
    return sorted({str(group.site) for group in job.groups})


def _check_found(job: Job, given: list[Path]) -> None:
    for path in given:
        if path.is_dir() and not any(file.path.is_relative_to(path) for file in job.request.files):
            raise BadInputError(f"{path} holds no Posts table, API reply or Discourse topic.")
    if not job.groups:
        raise BadInputError(f"Found no posts in {', '.join(map(str, given))}.")
    if (job.request.tags or job.request.since is not None) and not job.stage.last_row("questions"):
        total = sum(group.questions for group in job.groups)
        raise BadInputError(f"None of the {total:,} questions matches --since and --tag, so nothing was imported.")


def _selections(job: Job) -> list[str | None]:
    """For each group, why it is a selection. Answers may come in files of their own."""
    with_loose_answers = {group.site for group in job.groups if group.answers and not group.questions}
    return [group.selection(group.answers > 0 or group.site in with_loose_answers) for group in job.groups]


def _source(request: Request, group: Census, is_selection: bool) -> Source:
    is_complete = group.is_whole and not is_selection and not request.tags and (request.since or 0) < group.latest
    return Source(
        site=str(group.site),
        origin=Origin.SELECTION if is_selection else Origin.HISTORY,
        seen_at=group.latest,
        link_pattern=group.link_pattern.replace("{site}", str(group.site)),
        dated_votes=group.has_votes,
        complete_since=(request.since or 0.0) if is_complete else None,
    )


def _merge(store: Store, job: Job, progress: Progress) -> None:
    sources = [_source(job.request, group, bool(why)) for group, why in zip(job.groups, _selections(job), strict=True)]
    totals = {table: job.stage.last_row(table) for table in COLUMNS if table != "votes"}
    merged = job.bookmark.merged
    with turns.attached(store, job.stage):
        for table, total in totals.items():
            for done in turns.merge_in_turns(store, sources, table, merged.get(table, 0), total):
                merged[table] = done
                job.checkpoint_if_due()
                progress("Storing", sum(merged.values()), sum(totals.values()))
        turns.finish_merging(store, sources)


def _stored_questions(store: Store, host: str) -> int:
    return store.rows("SELECT count(*) FROM questions WHERE site = ?", [store.site_id(host)])[0][0]


def _summary(store: Store, job: Job, host: str) -> Summary:
    numbers = [number for number, group in enumerate(job.groups) if group.site == host]
    selections, questions = _selections(job), job.stage.count("questions", numbers)
    return Summary(
        site=host,
        questions=questions,
        new_questions=min(_stored_questions(store, host) - job.bookmark.stored_before[host], questions),
        answers=job.stage.count("answers", numbers),
        seen_at=max(job.groups[number].latest for number in numbers) or None,
        notes=[note for number in numbers if (note := _note(job.groups[number], selections[number]))],
    )


def _note(group: Census, selection: str | None) -> str | None:
    name = Path(group.name).name
    if selection:
        return f"{name} is a selection: {selection}. It can be scored and queued, but no model is trained on it."
    if group.questions and not group.with_asker:
        return f"{name} names no askers. No model is trained on a question without one."
    if group.questions and not group.accepted:
        return f"{name} marks no answer as accepted, so it cannot show what satisfies askers."
    return None
