rosetta_layer(base USES fmt::fmt PRIVATE ICU::uc ICU::i18n)
