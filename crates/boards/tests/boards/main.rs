mod comparison;
mod known;
mod random;
mod wordings;
