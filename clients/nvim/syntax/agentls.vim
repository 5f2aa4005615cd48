" The transcript: markdown replies between lines whose first character tells what they are.
if exists('b:current_syntax')
  finish
endif

syntax match agentlsHeading /^#\{1,6} .*/
syntax match agentlsBullet /^ *\zs\%([-*+]\|\d\+[.)]\)\ze /
syntax match agentlsDone /\%(^ *[-*+] \)\@20<=\[[xX]\]/
syntax match agentlsFence /^|[ |:-]*|$/
syntax match agentlsQuote /^>.*/
syntax match agentlsBold /\*\*[^* ][^*]*\*\*/ contains=agentlsCode
syntax match agentlsCode /`[^`]\+`/
syntax match agentlsLink /https\=:\/\/[^ )>]\+/
syntax region agentlsFenced matchgroup=agentlsFence start=/^ *\z(```\+\)[^`]*$/ end=/^ *\z1`*\s*$/ keepend

syntax match agentlsPrompt /^❯ .*/
syntax match agentlsMuted /^[·∴…\t].*/
syntax match agentlsAside /^┃.*/ contains=agentlsAsked containedin=agentlsFenced
syntax match agentlsAsked /\%(^┃ \)\@4<=btw: .*/ contained
syntax match agentlsError /^‼ .*/
syntax match agentlsWarning /^[⚠✎] .*/
syntax match agentlsHeading /^[≡±] .*/
syntax match agentlsTool /^ *[○●✓✗⊘] .*/ contains=agentlsDone,agentlsFailed,agentlsActive,agentlsToolName,agentlsOutside,agentlsSummary
syntax match agentlsDone /✓/ contained
syntax match agentlsFailed /[✗⊘]/ contained
syntax match agentlsActive /[○●]/ contained
syntax match agentlsToolName /\%(^\S \)\@4<=\S\+/ contained
syntax match agentlsOutside /\%(^. \)\@4<=Outside the sandbox:/ contained
syntax match agentlsSummary / · [^·]*$/ contained

syntax region agentlsDiff start=/^\t@@ / end=/^\t\@!/ keepend contains=agentlsAdded,agentlsRemoved,agentlsKept,agentlsHunk
syntax match agentlsAdded /^\t *\d\+ +.*/ contained contains=agentlsNumber
syntax match agentlsRemoved /^\t *\d\+ -.*/ contained contains=agentlsNumber
syntax match agentlsKept /^\t *\d\+  .*/ contained contains=agentlsNumber
syntax match agentlsNumber /^\t *\d\+/ contained
syntax match agentlsHunk /^\t@@ .*/ contained

syntax match agentlsQuestion /^? .*/
syntax match agentlsCommand /^\$ .*/
syntax match agentlsChoice /^  ▸ .*/ contains=agentlsKeys
syntax match agentlsKeys /\S\@4<=  \S.*/ contained

" No fence reaches past a prompt or a tool, so colouring need look no further back.
syntax sync match agentlsSync grouphere NONE /^[❯✓✗] /

let b:current_syntax = 'agentls'
