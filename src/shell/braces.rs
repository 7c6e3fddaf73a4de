//! Brace expansion: `{a,b}` and `{1..9}`.

use super::ast::{Part, Word};
use crate::value::HOLE;

/// Past these, the words that are left become one unknown word.
const MAX_SEQUENCE: u64 = 256;
const MAX_COPIED: usize = 200_000;

#[derive(Clone, Copy)]
enum Atom<'a> {
    Character(char),
    Other(&'a Part),
}

/// The words that `word` expands to, if it has braces.
pub fn expand(word: &[Part]) -> Option<Vec<Word>> {
    word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))).then(|| expand_groups(word))
}

#[inline(never)]
fn expand_groups(word: &[Part]) -> Vec<Word> {
    let mut atoms = Vec::new();
    for part in word {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Character)),
            _ => atoms.push(Atom::Other(part)),
        }
    }
    let (mut words, mut waiting, mut copied) = (Vec::new(), vec![atoms], 0);
    while let Some(atoms) = waiting.pop() {
        let Some((open, close, choices)) = first_group(&atoms) else {
            words.push(rebuild(&atoms));
            continue;
        };
        copied += (atoms.len() - (close - open)) * choices.len() + atoms.len();
        if copied > MAX_COPIED {
            words.push(rebuild(&[&atoms[..open], &[Atom::Character(HOLE)]].concat()));
            continue;
        }
        waiting.extend(choices.iter().rev().map(|choice| [&atoms[..open], choice, &atoms[close + 1..]].concat()));
    }
    words
}

/// The leftmost pair of braces that expands, and its choices.
fn first_group<'a>(atoms: &[Atom<'a>]) -> Option<(usize, usize, Vec<Vec<Atom<'a>>>)> {
    let (mut open, mut best): (Vec<Vec<usize>>, Option<Vec<usize>>) = (Vec::new(), None);
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Character('{'), _) => open.push(vec![at]),
            (Atom::Character(','), Some(marks)) => marks.push(at),
            (Atom::Character('}'), Some(marks)) => {
                let expands = marks.len() > 1 || sequence(&atoms[marks[0] + 1..at]).is_some();
                if expands && best.as_ref().is_none_or(|best| marks[0] < best[0]) {
                    best = Some([marks.as_slice(), &[at]].concat());
                }
                open.pop();
            }
            _ => {}
        }
    }
    let marks = best?;
    let choices = match marks[..] {
        [open, close] => {
            sequence(&atoms[open + 1..close])?.map(|item| item.chars().map(Atom::Character).collect()).collect()
        }
        _ => marks.windows(2).map(|pair| atoms[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some((marks[0], marks[marks.len() - 1], choices))
}

fn sequence(atoms: &[Atom]) -> Option<impl Iterator<Item = String> + use<>> {
    let character = |atom: &Atom| if let Atom::Character(character) = atom { Some(*character) } else { None };
    let text: String = (atoms.len() < 64).then(|| atoms.iter().map(character).collect::<Option<_>>())??;
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|letter| letter as i64);
    let letters = letter(first).zip(letter(last));
    let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
    let step = step.parse::<i64>().ok()?.unsigned_abs().max(1);
    let is_padded = [first, last].iter().any(|end| end.trim_start_matches('-').starts_with('0') && end.len() > 1);
    let width = if is_padded { first.len().max(last.len()) } else { 0 };
    Some((0..=(from.abs_diff(to) / step).min(MAX_SEQUENCE)).map(move |count| {
        let item = i128::from(from) + i128::from(count * step) * if from <= to { 1 } else { -1 };
        match letters {
            _ if count == MAX_SEQUENCE => HOLE.to_string(),
            Some(_) => char::from(item as u8).to_string(),
            None => format!("{item:0width$}"),
        }
    }))
}

fn rebuild(atoms: &[Atom]) -> Word {
    let mut word = Word::new();
    for atom in atoms {
        match (atom, word.last_mut()) {
            (Atom::Character(character), Some(Part::Bare(text))) => text.push(*character),
            (Atom::Character(character), _) => word.push(Part::Bare(character.to_string())),
            (Atom::Other(part), _) => word.push((*part).clone()),
        }
    }
    word
}
