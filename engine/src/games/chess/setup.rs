//! Positions to and from FEN and plain squares. This checks them itself, because the errors of
//! cozy-chess do not say what is wrong.

use cozy_chess::{BoardBuilder, BoardBuilderError, Color, File, Piece, Rank, Square};

use super::position::{Position, allow_castling};
use super::{color, side};
use crate::rules::{plain, quoted};

/// Each right's letter and rook.
const RIGHTS: [(char, Square); 4] =
    [('K', Square::H1), ('Q', Square::A1), ('k', Square::H8), ('q', Square::A8)];

pub(super) fn symbol(piece: Piece, color: Color) -> char {
    if color == Color::White { char::from(piece).to_ascii_uppercase() } else { piece.into() }
}

pub(super) fn write_fen(position: &Position, text: &mut String) {
    let board = &position.0;
    for rank in Rank::ALL.into_iter().rev() {
        let mut next = 0;
        for square in board.occupied() & rank.bitboard() {
            text.extend(
                char::from_digit(square.file() as u32 - next, 10).filter(|&gap| gap != '0'),
            );
            text.extend(
                board
                    .piece_on(square)
                    .zip(board.color_on(square))
                    .map(|(piece, color)| symbol(piece, color)),
            );
            next = square.file() as u32 + 1;
        }
        text.extend(char::from_digit(8 - next, 10).filter(|&gap| gap != '0'));
        text.push(if rank == Rank::First { ' ' } else { '/' });
    }
    text.extend([board.side_to_move().into(), ' ']);
    let rooks = position.castling_rooks();
    text.extend(RIGHTS.iter().filter(|(_, rook)| rooks.has(*rook)).map(|(letter, _)| letter));
    text.push_str(if rooks.is_empty() { "- " } else { " " });
    match position.en_passant() {
        Some(square) => text.extend([char::from(square.file()), square.rank().into()]),
        None => text.push('-'),
    }
    text.push_str(" 0 1");
}

/// The fields after the side to move may be left out.
pub(super) fn parse_fen(text: &str) -> Result<Position, String> {
    let mut fields = text.split_whitespace();
    let mut builder = parse_ranks(fields.next().unwrap_or_default())?;
    let turn = fields.next().and_then(|turn| turn.to_lowercase().parse().ok());
    builder.side_to_move = turn.ok_or("the side to move, w or b, must follow the board")?;
    for letter in fields.next().filter(|&rights| rights != "-").unwrap_or_default().chars() {
        let right = RIGHTS.iter().find(|right| right.0 == letter);
        allow_castling(
            &mut builder,
            right.ok_or_else(|| format!("castling rights are - or of KQkq, not {letter:?}"))?.1,
        );
    }
    if let Some(square) = fields.next().filter(|&square| square != "-") {
        let parsed = square
            .to_lowercase()
            .parse()
            .map_err(|_| format!("the en passant square {} is no square", quoted(square)));
        builder.en_passant = Some(parsed?);
    }
    if let Some(counter) = fields.by_ref().take(2).find(|counter| counter.parse::<u32>().is_err()) {
        return Err(format!("the move counter {} is no number", quoted(counter)));
    }
    fields.next().map_or_else(
        || build(&builder),
        |word| Err(format!("{} follows the move counters", quoted(word))),
    )
}

fn parse_ranks(text: &str) -> Result<BoardBuilder, String> {
    let mut builder = BoardBuilder::empty();
    if text.split('/').count() != Rank::NUM {
        return Err("a FEN begins with 8 ranks, with / between them".into());
    }
    for (rank, row) in Rank::ALL.into_iter().rev().zip(text.split('/')) {
        let mut file = 0;
        for symbol in row.chars() {
            if let Some(gap @ 1..) = symbol.to_digit(10) {
                file += gap as usize;
                continue;
            }
            let piece = Piece::try_from(symbol.to_ascii_lowercase())
                .map_err(|_| format!("{symbol:?} on rank {rank} is no piece"))?;
            if let Some(file) = File::try_index(file) {
                let color = if symbol.is_ascii_uppercase() { Color::White } else { Color::Black };
                *builder.square_mut(Square::new(file, rank)) = Some((piece, color));
            }
            file += 1;
        }
        if file != File::NUM {
            return Err(format!("rank {rank} has {file} squares"));
        }
    }
    Ok(builder)
}

/// The extra bytes are the castling rights as the bits of KQkq, and the en passant file from 1.
pub(super) fn to_plain(position: &Position) -> crate::rules::Result<plain::Position> {
    let board = &position.0;
    let mut squares = plain::Board::new(8, 8)?;
    for square in board.occupied() {
        let piece = board.piece_on(square).zip(board.color_on(square));
        squares.set(
            square as usize,
            piece.map(|(piece, color)| plain::Piece::new(side(color), piece as u8)),
        );
    }
    let rights = (0..)
        .zip(RIGHTS)
        .map(|(bit, (_, rook))| u8::from(position.castling_rooks().has(rook)) << bit)
        .sum();
    let file = position.en_passant().map_or(0, |square| square.file() as u8 + 1);
    plain::Position::new(squares, side(board.side_to_move())).with_extra(&[rights, file])
}

/// The inverse of [`to_plain`], for a position of the right shape.
pub(super) fn from_plain(given: &plain::Position) -> Result<Position, String> {
    let mut builder = BoardBuilder::empty();
    builder.side_to_move = color(given.to_move);
    for (square, piece) in Square::ALL
        .into_iter()
        .filter_map(|square| Some((square, given.board.get(square as usize)?)))
    {
        let kind = Piece::try_index(piece.kind().into())
            .ok_or_else(|| format!("the piece on {square} is not of kind 0 to 5"))?;
        *builder.square_mut(square) = Some((kind, color(piece.side())));
    }
    let &[rights @ ..16, file @ ..=8] = given.extra() else {
        return Err("the castling rights are 0 to 15, and the en passant file 0 to 8".into());
    };
    (0..)
        .zip(RIGHTS)
        .filter(|(bit, _)| rights >> bit & 1 == 1)
        .for_each(|(_, (_, rook))| allow_castling(&mut builder, rook));
    let rank = Rank::Sixth.relative_to(builder.side_to_move);
    builder.en_passant =
        file.checked_sub(1).map(|file| Square::new(File::index(file.into()), rank));
    build(&builder)
}

fn build(builder: &BoardBuilder) -> Result<Position, String> {
    Color::ALL.into_iter().try_for_each(|color| check_side(builder, color))?;
    let waiting = side(!builder.side_to_move);
    let board = builder.build().map_err(|error| match (error, builder.en_passant) {
        (BoardBuilderError::InvalidEnPassant, Some(square)) => {
            format!("no pawn of {waiting}'s can just have passed {square}")
        }
        _ => format!("{waiting} is in check, but is not to move"),
    })?;
    if cozy_chess::get_king_moves(board.king(Color::White)).has(board.king(Color::Black)) {
        return Err("the kings stand side by side".into());
    } else if board.checkers().len() > 2 {
        return Err(format!("no move gives check from {} pieces", board.checkers().len()));
    }
    Ok(Position(board))
}

fn check_side(builder: &BoardBuilder, color: Color) -> Result<(), String> {
    let squares = |piece| {
        Square::ALL
            .into_iter()
            .filter(move |&square| builder.square(square) == Some((piece, color)))
    };
    let name = side(color);
    let counts = Piece::ALL.map(|piece| squares(piece).count());
    let pawns = counts[Piece::Pawn as usize];
    let kings = counts[Piece::King as usize];
    let all = counts.iter().sum::<usize>();
    if kings != 1 {
        return Err(format!("{name} has {kings} kings"));
    } else if pawns > 8 || all > 16 {
        return Err(format!(
            "{name} has {all} pieces and {pawns} of them pawns, but starts with 16 and 8"
        ));
    } else if let Some(square) =
        squares(Piece::Pawn).find(|square| matches!(square.rank(), Rank::First | Rank::Eighth))
    {
        return Err(format!("a pawn cannot stand on {square}"));
    }
    let rights = builder.castle_rights(color);
    let home = |file| Square::new(file, Rank::First.relative_to(color));
    for file in rights.short.into_iter().chain(rights.long) {
        let king = home(File::E);
        let rook = home(file);
        if [builder.square(king), builder.square(rook)]
            != [Some((Piece::King, color)), Some((Piece::Rook, color))]
        {
            return Err(format!(
                "{name} may castle only with its king on {king} and a rook on {rook}"
            ));
        }
    }
    Ok(())
}
