"""Several people do everything in a random order, and every screen must tell the same story."""

import json
import os
import random
from collections import Counter
from itertools import count
from uuid import uuid4

import pytest

from annotation.accounts import management
from annotation.accounts.roles import OPERATOR
from annotation.exporting.dataset import EmptyExportError, ExportOptions, exported_bytes
from annotation.importing import removal
from annotation.importing.files import Incoming, import_incoming
from annotation.importing.staging import ImportOrigin
from annotation.labelling import corrections, flags, queue, saving
from annotation.labelling.browsing import Wanted, browse
from annotation.projects.catalogue import change_settings, status
from annotation.quality import adjudication, authorship, terms
from annotation.quality.agreement import agreement_report
from rncrf.text.labels import ASPECT, OPINION, PARTS, Labels
from rncrf.text.sentences import Sentence
from tests.annotation.crew import PASSWORD
from tests.annotation.workflow.plain_model import (
    CHOICES,
    WORDS,
    Event,
    PlainProject,
    PlainSentence,
    to_facts,
    to_labels,
)
from tests.making import stored

SEEDS = range(int(os.environ.get("RNCRF_TEST_SEEDS", 2)))
STEPS = 120
MOST_SENTENCES = 5
ANNOTATORS = ("one", "two", "three")
MEANWHILE = ("correct", "correct", "correct", "fix_term", "adjudicate", "flag")


class Machine:
    """Each step is taken in the product and in the plain model."""

    def __init__(self, workspace, project, people, seed):
        self.workspace, self.project, self.place = workspace, project, (workspace, project.id)
        self.people, self.boss = people, people["boss"]
        self.random, self.model = random.Random(seed), PlainProject()
        self.numbers, self.keys, self.sent = count(), {}, []
        self.on_screen = None

    def label(self):
        name = self.random.choice(ANNOTATORS)
        for task in queue.next_tasks(*self.place, self.people[name], 1):
            sentence = self._by_text(task.sentence.text)
            facts = self._save_own(saving.save, name, sentence, task)
            if self.random.random() < 0.3:
                self._save_own(saving.save, name, sentence, task, back_to=facts)

    def correct(self):
        name = self.random.choice(ANNOTATORS)
        if sentence := self._pick(lambda one: any(event.author == name for event in one.events)):
            task = saving.open_for_editing(*self.place, self.people[name], self._key(sentence))
            self._save_own(saving.save_edit, name, sentence, task)

    def edit(self):
        if sentence := self._pick(self._is_complete):
            task = saving.open_for_editing(*self.place, self.boss, self._key(sentence))
            if not self._has_others_work(sentence):
                return self._save_own(saving.save_edit, "boss", sentence, task)
            start = to_facts(task.sentence.labels)
            changes, unseen = self._changes(start), self._meanwhile(sentence)
            shown = {"seen": task.seen, "started_from": task.sentence.labels}
            outcome = self._send(saving.save_edit, "boss", sentence, start | changes, **shown)
            assert (outcome == "unchanged") == (not changes)
            self._note(sentence, Event("fix", "boss", changes), changes, outcome, unseen)

    def fix_term(self):
        word = self.random.choice(list(WORDS))
        if sentence := self._pick(lambda one: len(self.model.values(one).get(word, ())) == 1):
            changes = {word: not self.model.agreed(sentence)[word]}
            span, key = WORDS[word], self._key(sentence)
            found = terms.concordance(*self.place, self.boss, span.label, word)
            (shown,) = (one for one in found if one.key == key)
            assert shown.needs_editor == (changes[word] and self._is_complete(sentence))
            if not shown.needs_editor:
                unseen = self._meanwhile(sentence)
                outcome = terms.set_labelled(
                    *self.place, self.boss, key, span, changes[word], shown.seen
                )
                self._note(sentence, Event("fix", "boss", changes), changes, outcome, unseen)

    def adjudicate(self):
        if sentence := self._pick(
            lambda one: self._is_complete(one) and (one.flagged or self.model.disputed(one))
        ):
            (case,) = adjudication.cases(*self.place, self.boss, [self._key(sentence)])
            sides = [to_facts(labels) for labels in case.versions.values()]
            for fact, values in self.model.values(sentence).items():
                assert not sides or {side[fact] for side in sides} >= values
            # An earlier decision can be a side that leaves a later dispute open.
            sides = [side for side in sides if None not in side.values()]
            facts = self.random.choice(sides or [self.model.agreed(sentence)])
            flags_shown, unseen = sentence.flags, self._meanwhile(sentence)
            outcome = self._send(adjudication.settle, "boss", sentence, facts, seen=case.seen)
            sentence.flagged &= sentence.flags > flags_shown
            sentence.events.insert(
                len(sentence.events) - len(unseen), Event("ruling", "boss", facts)
            )
            is_outdated = sentence.flagged or self._counted(unseen)
            assert outcome == ("outdated" if is_outdated else "counts")

    def restore(self):
        if sentence := self._pick(
            lambda one: self._is_complete(one) and self._has_others_work(one)
        ):
            past = corrections.history(*self.place, self.boss, self._key(sentence))
            version = self.random.choice([one for one in past.versions if not one.is_fix])
            wanted, now = to_facts(version.whole), self.model.values(sentence)
            changes = {fact: value for fact, value in wanted.items() if now[fact] != {value}}
            assert (version.id in past.restorable) == bool(changes)
            key, unseen = self._key(sentence), self._meanwhile(sentence)
            outcome = corrections.restore(*self.place, self.boss, key, version.id, past.seen)
            self._note(sentence, Event("fix", "boss", changes), changes, outcome, unseen)

    def resend(self):
        if self.sent:
            action, name, sentence, submission = self.random.choice(self.sent)
            if sentence in self.model.present():
                action(*self.place, self.people[name], submission)

    def skip(self):
        person = self.people[self.random.choice(ANNOTATORS)]
        queue.bring_back_skipped(*self.place, person)
        for task in queue.next_tasks(*self.place, person, 1):
            queue.skip(*self.place, person, task.key)

    def flag(self):
        if sentence := self._pick(bool):
            flags.flag(*self.place, self.people["one"], self._key(sentence), "", uuid4().hex)
            sentence.flagged, sentence.flags = True, sentence.flags + 1

    def dismiss_flags(self):
        if sentence := self._pick(lambda one: one.flagged):
            flags.resolve_flags(*self.place, self.boss, self._key(sentence))
            sentence.flagged = False

    def exclude_or_include(self):
        name = self.random.choice(sorted(self.model.silenced & {*ANNOTATORS}) or ANNOTATORS)
        self.model.silenced ^= {name}
        authorship.set_excluded(*self.place, self.boss, name, name in self.model.silenced)

    def bring(self):
        rows = self._rows()
        before = self._files()
        import_incoming(*self.place, self.boss, self._incoming(rows))
        for file in self._files() - before:
            for text, facts in rows.items():
                if text not in self.keys:
                    self.model.sentences.append(PlainSentence(text, file))
                sentence = self._by_text(text)
                # A file that repeats what the files say adds nothing.
                if not facts.items() <= self.model.own_view(sentence, None).items():
                    sentence.events.append(Event("file", file, facts))
        self.keys |= {one.sentence.text: one.key for one in stored(self.workspace, self.project)}

    def cancel_an_import(self):
        """The first report comes before the file's sentences show, and the next one after."""
        reports = count(self.random.randint(0, 1))

        def cancel(_stage, _share):
            if next(reports):
                raise KeyboardInterrupt

        rows = self._rows() | {self._new_text(): {}}
        with pytest.raises(KeyboardInterrupt):
            import_incoming(*self.place, self.boss, self._incoming(rows), cancel)

    def remove_or_return_a_file(self):
        if removed := sorted(self.model.silenced - {*ANNOTATORS}):
            removal.return_file(*self.place, self.boss, removed[0])
            self.model.silenced.remove(removed[0])
        elif files := sorted(self._files()):
            file = self.random.choice(files)
            removal.remove_file(*self.place, self.boss, file)
            self.model.silenced.add(file)

    def check(self):
        model, present = self.model, self.model.present()
        disputed = {one.text for one in present if model.disputed(one)}
        complete = {one.text: model.agreed(one) for one in present if self._is_complete(one)}
        now = {
            one.sentence.text: one.sentence.labels for one in stored(self.workspace, self.project)
        }
        assert {text: to_facts(now[text]) for text in now} == {
            one.text: model.agreed(one) for one in present
        }

        if set(complete) - disputed:
            self._check_export(present, complete, disputed)
        else:
            with pytest.raises(EmptyExportError):
                exported_bytes(*self.place, self.boss, ExportOptions("jsonl"))

        counts = status(*self.place).total
        assert (counts.sentences, counts.complete) == (len(present), len(complete))
        assert counts == queue.standing(*self.place, self.boss).counts
        assert counts.disputed == agreement_report(*self.place, self.boss).disputed == len(disputed)
        assert set(adjudication.unsettled(*self.place, self.boss)) == {
            self.keys[one] for one in disputed
        }
        flagged = {one.text for one in present if one.flagged}
        assert {flag.text for flag in flags.open_flags(*self.place, self.boss)} == flagged
        for state, texts in {
            "disputed": disputed,
            "labelled": set(complete),
            "flagged": flagged,
        }.items():
            found = browse(*self.place, self.boss, Wanted(state=state)).sentences
            assert {one.sentence.text for one in found} == texts
        marked = Counter(
            word for facts in complete.values() for word in ("hot", "thin") if facts[word]
        )
        listed = terms.list_terms(*self.place, self.boss, OPINION)
        assert {term.text: term.labelled for term in listed if term.text != "good"} == marked

    def _check_export(self, present, complete, disputed):
        written, result = exported_bytes(*self.place, self.boss, ExportOptions("jsonl"))
        rows = {row["text"]: row for row in map(json.loads, written.splitlines())}
        assert set(rows) == set(complete) - disputed
        for text, row in rows.items():
            assert [(span["start"], span["end"], span["label"]) for span in row["spans"]] == [
                span.identity for span in to_labels(complete[text]).spans
            ]
            assert sorted((quad["category"], quad["polarity"]) for quad in row["quads"]) == sorted(
                (quad.category, quad.polarity) for quad in to_labels(complete[text]).quads
            )
        assert (result.written, result.left_out) == (len(rows), len(present) - len(complete))

    def _meanwhile(self, sentence):
        """Now and then others go on working while a screen is open. Return what they added."""
        if self.on_screen or self.random.random() < 0.5:
            return []
        self.on_screen, shown = sentence, len(sentence.events)
        for step in self.random.choices(MEANWHILE, k=3):
            print(" meanwhile", step)
            getattr(self, step)()
        self.on_screen = None
        return sentence.events[shown:]

    def _save_own(self, action, name, sentence, task, back_to=None):
        """`back_to` is what this screen last saved. Return what it saves now."""
        start, shown = to_facts(task.sentence.labels), {"started_from": task.sentence.labels}
        given_tea = start.get("tea") if task.given.covers == {ASPECT} else None
        if back_to:
            start = back_to
            shown = {"started_from": to_labels(back_to), "follows": (self.sent[-1][-1].uid,)}
        else:
            assert start == self.model.own_view(sentence, name)
        sent = {fact: self.random.choice(values) for fact, values in CHOICES.items()} | start
        sent |= self._changes(sent)
        changes = {fact: value for fact, value in sent.items() if start.get(fact) != value}
        if name != "boss" and len(start) == len(CHOICES):
            self._meanwhile(sentence)
        outcome = self._send(
            action, name, sentence, sent, given=task.given, seen=task.seen, **shown
        )
        before = self.model.own_view(sentence, name)
        facts = before | changes
        assert (outcome == "unchanged") == (action is saving.save_edit and facts == before)
        has_answered = any(
            e.author == name and e.kind == "own" and "tea" in e.facts for e in sentence.events
        )
        is_outdated = facts != sent
        kept = {"tea": facts.pop("tea")} if facts["tea"] == given_tea and not has_answered else {}
        changes = {fact: value for fact, value in changes.items() if before.get(fact) != value}
        event = Event("own", name, facts, kept)
        self._note(sentence, event, changes, outcome, is_outdated=is_outdated)
        return sent

    def _note(self, sentence, event, changes, outcome, unseen=(), is_outdated=False):
        """Whatever was acknowledged counts or is in dispute, and its author is told which."""
        if outcome == "unchanged":
            return
        sentence.events.insert(len(sentence.events) - len(unseen), event)
        values = self.model.values(sentence)
        if event.author in self.model.silenced:
            assert outcome == "excluded"
            return
        if is_outdated or self._counted(unseen):
            assert outcome == "outdated"
            return
        assert all(value in values[fact] for fact, value in changes.items())
        prevails = all(
            values[fact] == {value} for fact, value in (event.facts | event.kept).items()
        )
        undisputed = "counts" if prevails else "overruled"
        assert outcome == ("disputed" if self.model.disputed(sentence) else undisputed)

    def _send(self, action, name, sentence, facts, **more):
        labels = to_labels(facts)
        submission = saving.Submission(
            uuid4().hex,
            self._key(sentence),
            labels.spans,
            text=sentence.text,
            quads=labels.quads,
            parts=frozenset(PARTS),
            **more,
        )
        outcome = action(*self.place, self.people[name], submission)
        if outcome != "unchanged":
            self.sent.append((action, name, sentence, submission))
        return outcome

    def _changes(self, facts):
        chosen = self.random.sample(list(CHOICES), self.random.choice((0, 1, 1, 2)))
        return {
            fact: self.random.choice([v for v in CHOICES[fact] if v != facts[fact]])
            for fact in chosen
        }

    def _rows(self):
        texts = [self._new_text()] if len(self.model.present()) < MOST_SENTENCES else []
        texts += [one.text for one in self.model.present() if self.random.random() < 0.2]
        kinds = (), ("tea",), ("tea",), CHOICES
        return {
            text: {fact: self.random.choice(CHOICES[fact]) for fact in self.random.choice(kinds)}
            for text in texts
        } or {self._new_text(): {}}

    def _incoming(self, rows):
        sentences = [
            Sentence(text, text, labels=to_labels(facts) if facts else Labels())
            for text, facts in rows.items()
        ]
        return Incoming(sentences, ImportOrigin("file.jsonl"), "none")

    def _new_text(self):
        return f"soup good tea hot thin {next(self.numbers)}"

    def _files(self):
        return {file.id for file in status(*self.place).files}

    def _pick(self, is_fit):
        among = [self.on_screen] if self.on_screen else self.model.present()
        return self.random.choice([*filter(is_fit, among)] or [None])

    def _counted(self, events):
        return [event for event in events if event.author not in self.model.silenced]

    def _by_text(self, text):
        return next(one for one in self.model.sentences if one.text == text)

    def _key(self, sentence):
        return self.keys[sentence.text]

    def _is_complete(self, sentence):
        return len(self.model.values(sentence)) == len(CHOICES)

    def _has_others_work(self, sentence):
        return any(
            event.kind != "file" and (event.kind, event.author) != ("own", "boss")
            for event in self.model.counted(sentence)
        )


WEIGHTS = {
    "label": 8,
    "correct": 8,
    "edit": 4,
    "fix_term": 3,
    "adjudicate": 4,
    "restore": 2,
    "resend": 1,
    "skip": 1,
    "flag": 1,
    "dismiss_flags": 1,
    "exclude_or_include": 3,
    "bring": 3,
    "cancel_an_import": 1,
    "remove_or_return_a_file": 2,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_edit_counts_or_is_in_dispute_and_all_counts_agree(workspace, project, staff, seed):
    others = [
        management.add_account(workspace, OPERATOR, name, PASSWORD) for name in ANNOTATORS[1:]
    ]
    change_settings(
        workspace, project.id, OPERATOR, task="quads", overlap_share=1.0, overlap_annotators=3
    )
    machine = Machine(workspace, project, {one.name: one for one in (*staff, *others)}, seed)
    for step in ["bring", *machine.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)]:
        print(step)  # The steps that led to a failure.
        getattr(machine, step)()
        machine.check()
