'use strict';

// editors/vim/autoload/rosettam.vim has the same two patterns.
const M = /^\s*(⍝|(use|save) "|precision f(32|64)|axis [^ =]+ *(=|≅|≤|<=|\\cong)|(input |state )?[^ (=%/]+ *(: *\[|←|<- )|[^%/"'=;#]*(←|<- ))/;
const FOREIGN = /^\s*(%|\/\/|\/\*|#(import|include|define|pragma|if)|@|(function|classdef)\b|[\w.]+ *=)/;

// MATLAB and Objective-C use .m too. The first line that is surely M, or surely not, decides.
exports.isM = (text) => {
  const telling = text.split('\n', 100).find((line) => FOREIGN.test(line) || M.test(line));
  return telling !== undefined && !FOREIGN.test(telling);
};
