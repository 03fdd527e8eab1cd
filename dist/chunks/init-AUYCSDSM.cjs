"use strict";var N=Object.defineProperty;var ee=Object.getOwnPropertyDescriptor;var te=Object.getOwnPropertyNames;var re=Object.prototype.hasOwnProperty;var se=(e,t)=>{for(var r in t)N(e,r,{get:t[r],enumerable:!0})},ne=(e,t,r,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of te(t))!re.call(e,n)&&n!==r&&N(e,n,{get:()=>t[n],enumerable:!(s=ee(t,n))||s.enumerable});return e};var ie=e=>ne(N({},"__esModule",{value:!0}),e);var Ge={};se(Ge,{init:()=>Y});module.exports=ie(Ge);var y=require("./chunk-LP2E5LHG.cjs"),V=require("./chunk-5V6FEBVH.cjs"),k=require("./chunk-MYQR4A4M.cjs"),i=require("./chunk-HGKZC7QZ.cjs"),Me=require("./chunk-N2K3HSRN.cjs"),T=require("./chunk-TBDEDXM5.cjs"),De=require("./chunk-S5KVQ4EN.cjs"),Fe=require("./chunk-F4W6P7VH.cjs"),Xe=require("./chunk-BXP4Z4LU.cjs"),Be=require("./chunk-HUMBNRQM.cjs"),l=require("./chunk-WIZUNFIQ.cjs"),He=require("./chunk-US5COSV3.cjs");(0,l.c)(),(0,l.f)();var R=e=>/^[\w.][\w ./-]*$/.test(e)?e:JSON.stringify(e),w=e=>`[${e.map(R).join(", ")}]`;function ae({provider:e,name:t,base_url:r,api_key_env:s}){return r?`model:
${Object.entries({provider:e,name:t,base_url:r,api_key_env:s}).filter(([,n])=>n).map(([n,a])=>`  ${n}: ${R(String(a))}`).join(`
`)}`:`model: ${R(`${e}/${t}`)}`}function S(e,t,r){if(r.length===0)return"";let s=w(r).length>100?r.map(n=>`
  - ${R(n)}`).join(""):` ${w(r)}`;return`# ${e}
${t}:${s}
`}function oe(e,t,r,{hosts:s,env:n,setup_env:a}){let o=r?"":"# ",c=w([r?.test??"make test"]),h=[S("Installs dependencies: before the model starts, and again on a clean tree for the checks.","setup",r?.setup??[]),S("Secrets that only setup gets.","setup_env",a),S("Variables that every command gets.","env",n)];return`prompt: Do what the issue or the request asks, with the smallest change that does it well. Add a test where one fits.
${ae(e)}
policy: ${t}

# The model does the work on a throw-away tree, and you approve its diff.
rehearse: true
${h.join("")}# What the runner itself runs on the change. All must pass.
${o}verify: ${c}
# What the model may run where it does not rehearse.
${o}probes: ${c}
# The network for those commands, and for the model's.
hosts: ${w(s)}

limits: { minutes: 30, tokens: 2000000 }
publish: pull_request
`}function le(e,t,r){let s=`# These registries have private addresses, which are refused unless they are listed.
network:
  private: ${w(r)}
`;return`# The model works in the sandbox. Only what is in an approved plan reaches the repository.
# To see what this allows: runner explain --policy ${e} --mode act -- COMMAND
rules:
  - { tool_id: shell_exec, command: "git push*", decision: deny, reason: The runner publishes the change itself }
command_blacklist: ["sudo *"]
paths:
  protected: ${w(t)}
  secret: [".env*"]
${r.length>0?s:""}limits: { minutes: 60 }
# With "required", a run stops where commands cannot be isolated.
sandbox: auto
# With "short", \`/runner approve\` needs no id.
approvals: { permission: write, count: 1, expires: 7d, short: true }
`}(0,l.c)(),(0,l.f)();var E=e=>({has:t=>l.a.statSync(l.d.resolve(e,t),{throwIfNoEntry:!1})?.isFile()??!1,hasFolder:t=>l.a.existsSync(`${l.d.resolve(e,t)}/`),text:t=>(0,i.vb)(l.d.resolve(e,t)),list:t=>(0,i.jb)(l.d.resolve(e,t)).map(({name:r})=>`${t}/${r}`)});function pe(e){return ue(e)??he(e)??me(e)??ge(e)}function ue(e){let{has:t,text:r}=e,{scripts:s,packageManager:n}=Object((0,i.ga)(r("package.json"))),a=typeof s?.test=="string"&&!s.test.includes("no test specified"),o=(m,...f)=>n?String(n).startsWith(`${m}@`):f.some(t),c=[".nvmrc",".node-version"].find(t),h=c?[`uses: actions/setup-node@v6
with:
  node-version-file: ${c}`]:[],d=(m,f,...u)=>({ecosystem:"npm",setup:[m],test:f,steps:[...h,...u]});if(o("bun","bun.lock","bun.lockb"))return d("bun install --frozen-lockfile",a?"bun run test":"bun test","run: npm install --global bun");if(!a)return;if(o("pnpm","pnpm-lock.yaml")){let m=t("pnpm-lock.yaml")?"--frozen-lockfile":"--no-lockfile";return d(`pnpm install ${m}`,"pnpm test","run: npm install --global pnpm")}if(o("yarn","yarn.lock"))return t(".yarnrc.yml")?d("yarn install --immutable","yarn test","run: corepack enable"):d("yarn install --frozen-lockfile","yarn test");let p=t("package-lock.json")?"npm ci":"npm install --no-package-lock";return d([p,...ce(e)].join(" "),"npm test")}function ce({list:e,text:t}){let r=[...[...e(".github/workflows"),...e(".gitea/workflows"),".gitlab-ci.yml"].map(t).join(`
`).matchAll(/^[^#\n]*\bnpm (?:ci|install|i)((?: +--[\w=-]+)+) *(?:$|[&;"'#])/gm)].flatMap(([,s=""])=>s.split(" "));return["--legacy-peer-deps","--force"].filter(s=>r.includes(s))}function me({has:e,text:t}){let r=["requirements","requirements-dev","requirements-test","dev-requirements","test-requirements"].map(p=>`${p}.txt`).filter(e),s=de(t("pyproject.toml")),n=e("setup.py")||"project"in s||"build-system"in s;if(!n&&r.length===0&&!["pyproject.toml","pytest.ini","tox.ini"].some(e))return;let a=P(Object(s.project)["optional-dependencies"]),o=P(s["dependency-groups"]),c="python";if(e("uv.lock")){let p=`${a?` --extra ${a}`:""}${o?` --group ${o}`:""}`,m=t("uv.lock").includes('name = "pytest"')?"uv run pytest":"uv run --with pytest pytest";return{ecosystem:c,setup:[`uv sync --locked${p}`],test:m,steps:["run: pipx install uv"]}}if(e("poetry.lock"))return{ecosystem:c,setup:["poetry install"],test:"poetry run pytest",steps:["run: pipx install poetry"]};let h=[...r.map(p=>`-r ${p}`),...n?[a?`-e '.[${a}]'`:"-e ."]:[],...o?[`--group ${o}`]:[]],d=["python3 -m venv .venv && echo '*' > .venv/.gitignore",...o?[".venv/bin/pip install --quiet 'pip>=25.1'"]:[],[".venv/bin/pip install --quiet pytest",...h].join(" ")];return{ecosystem:c,setup:d,test:".venv/bin/python -m pytest",steps:[`uses: actions/setup-python@v6
with:
  python-version: 3.x`]}}function de(e){try{return(0,V.b)(e.replace(/^\uFEFF/,""))}catch{return{}}}var P=e=>["test","tests","testing","dev"].find(t=>t in Object(e));function he({has:e}){if(e("go.mod"))return{ecosystem:"go",setup:["go mod download","go test -exec true ./... || true"],test:"go test ./...",steps:[`uses: actions/setup-go@v6
with:
  go-version-file: go.mod`]};if(e("Cargo.toml"))return{ecosystem:"cargo",setup:["cargo fetch","cargo test --no-run || true"],test:"cargo test"};if(e("pom.xml")){let t=`${e("mvnw")?"./mvnw":"mvn"} --batch-mode --no-transfer-progress test`;return{ecosystem:"maven",setup:[`${t} -Dmaven.main.skip -Dmaven.test.skip`],test:t}}if(["build.gradle","build.gradle.kts","settings.gradle","settings.gradle.kts"].some(e)){let t=`${e("gradlew")?"./gradlew":"gradle"} --no-daemon`;return{ecosystem:"gradle",setup:[`${t} --quiet dependencies`],test:`${t} test`}}}function ge({text:e}){let t=["GNUmakefile","makefile","Makefile"].map(e).join(`
`),r=["test","check"].find(s=>new RegExp(`^${s} *:(?!=)`,"m").test(t));return r?{setup:[],test:`make ${r}`}:void 0}var G=[".npmrc","~/.npmrc"],L=["~/.config/pip/pip.conf","~/.pip/pip.conf","/etc/pip.conf"],M=["requirements.txt","requirements-dev.txt"],fe=["build","settings"].flatMap(e=>[`${e}.gradle`,`${e}.gradle.kts`]),D="repo.maven.apache.org",ye={npm:{standard:["registry.npmjs.org"],instead:["npm_config_registry","NPM_CONFIG_REGISTRY",[[".yarnrc.yml"],/^npmRegistryServer:.*/gm],[G,/^registry *=.*/gm]],also:["COREPACK_NPM_REGISTRY",[G,/^@.*:registry *=.*/gm],[["yarn.lock"],/^ +resolved .*/gm]]},python:{standard:["pypi.org","files.pythonhosted.org"],instead:["PIP_INDEX_URL","UV_DEFAULT_INDEX","UV_INDEX_URL",[M,/^(-i|--index-url)\b.*/gm],[L,/^index[-_]url.*/gm]],also:["PIP_EXTRA_INDEX_URL","UV_INDEX","UV_EXTRA_INDEX_URL",[[...M,...L],/^(--)?extra[-_]index[-_]url.*/gm],[["uv.lock","poetry.lock"],/\b(registry|url) = "[^"]*/g]]},go:{standard:["proxy.golang.org","sum.golang.org"],instead:["GOPROXY",[["~/.config/go/env"],/^GOPROXY=.*/gm]],also:["GOSUMDB","GONOSUMDB","GOPRIVATE","GOFLAGS"]},cargo:{standard:["index.crates.io","static.crates.io"],instead:[],also:[[[".cargo/config.toml","~/.cargo/config.toml"],/^(registry|index) *=.*/gm]]},maven:{standard:[D],instead:[],also:[[["~/.m2/settings.xml"],/<mirrors>.*?<\/mirrors>/gs],[["pom.xml"],/<(r|pluginR)epositories>.*?<\/(r|pluginR)epositories>/gs],[[".mvn/wrapper/maven-wrapper.properties"],/^(distribution|wrapper)Url=.*/gm]]},gradle:{standard:[D,"plugins.gradle.org","plugins-artifacts.gradle.org"],instead:[],also:[[fe,/\bmaven\s*[{(][^})]*/g],[["gradle/wrapper/gradle-wrapper.properties"],/^distributionUrl=.*/gm]]}},ve={"pypi.org":["files.pythonhosted.org"],"proxy.golang.org":["sum.golang.org"],"services.gradle.org":["github.com","release-assets.githubusercontent.com"]};function be(e,t,r){if(!e)return{hosts:[],env:[],setup_env:[]};let{standard:s,instead:n,also:a}=ye[e],o=u=>{if(typeof u=="string")return[r[u]??""];let $=v=>t.text(v.replace(/^~/,()=>(0,i.Ob)(r))).replace(/<!--.*?-->/gs,"");return u[0].map(v=>$(v).match(u[1])?.join(`
`)??"")},[c=s]=n.flatMap(o).map(F).filter(u=>u.length>0),h=e==="npm"&&t.has(".yarnrc.yml")?["registry.yarnpkg.com","repo.yarnpkg.com"]:[],d=[...c,...a.flatMap(o).flatMap(F),...h],p=[...n,...a].filter(u=>typeof u=="string").filter(u=>r[u]),m=u=>/:\/\/[^/]*@/.test(r[u]??""),f=e==="npm"?t.text(".npmrc").match(/(?<=^[^#;\n]*:_\w+ *= *"?\$\{)\w+/gm):null;return{hosts:[...new Set(d.flatMap(u=>[u,...ve[u]??[]]))],env:p.filter(u=>!m(u)),setup_env:[...new Set([...p.filter(m),...f??[]])]}}function F(e){return(e.replaceAll("\\:",":").match(/https?:\/\/[^\s/"'<,|]+/g)??[]).filter(t=>URL.canParse(t)).map(t=>new URL(t).host).filter(t=>/^[\w.:[\]-]+$/.test(t))}(0,T.c)();var $e=3e3;async function we(e,t=k.e){let r=new Set,s=async n=>{let{host:a}=(0,k.c)(new URL(`https://${n}`));(T.a.isIP(a)?[a]:await t(a)).every(k.a)||r.add(n)};return await(0,i.vf)($e,Promise.allSettled(e.map(s))),e.filter(n=>r.has(n))}var X="RUNNER_TOKEN";function ke({task:e,secrets:t,variables:r,toolchain:s,source:n},a){let o=[`task: ${e}`,"install-sandbox: true","on-pause: succeed",...a.inputs],c=(d,p)=>p.map(m=>`
  ${m}: \${{ ${d}.${m} }}`).join(""),h=c("secrets",t)+c("vars",r);return`# Comment \`/runner plan\` on an issue or a pull request, then approve the plan that comes back.
name: Runner
on:
  issue_comment:
    types: [created]

permissions:
  actions: read
  contents: write
  issues: write
  pull-requests: write

jobs:
  runner:
    if: contains(github.event.comment.body, '/runner')
    runs-on: ubuntu-latest
    steps:
${[`uses: actions/checkout@v7
with:
  persist-credentials: false`,...s?.steps??[],`uses: ${a.action(n??y.a)}
with:
  ${o.join(`
  `)}${h&&`
env:${h}`}`].map(d=>`      - ${d.replaceAll(`
`,`
        `)}
`).join("")}`}function B(e){let{folder:t,settings:r}=e,s=`${t}/workflows/runner.yml`;return{folder:t,pipeline:s,protect:[...new Set([`${t}/**`,".github/**"])],token:"GITHUB_TOKEN",files:n=>({[s]:ke(n,e)}),steps:({secrets:n,variables:a})=>[...n.map(o=>`Add the repository secret ${o}.`),...a.map(o=>`Add the repository variable ${o}, if CI needs the value that it has here.`),...r]}}var _e=()=>B({folder:".github",action:({repository:e,ref:t})=>`${e}@${t}`,inputs:[],settings:["In Settings > Actions > General, allow GitHub Actions to create pull requests."]});function je({hasFolder:e}){let t=e(".github/workflows")&&!e(".gitea/workflows")?".github":".gitea";return B({folder:t,action:({server:r,repository:s,ref:n})=>`${r}/${s}@${n}`,inputs:[`github-token: \${{ secrets.${X} }}`,"upload: false"],settings:[`Add the repository secret ${X}: the token of an account, kept for this, that is an admin of the repository. The job's own token cannot look up who may approve.`]})}var _=".gitlab-ci.yml",I=".gitlab/runner.gitlab-ci.yml",H=`include: [{ local: ${I} }]`;function xe({task:e,toolchain:t,source:r=y.a}){let s=(t?.ecosystem==="npm"?t.steps??[]:[]).flatMap(n=>/^run: (.*)/.exec(n)?.[1]??[]);return`# Comment \`/runner plan\` on an issue or a merge request, then approve the plan that comes back.
# A comment webhook starts this job through the trigger API, and a schedule finds what the webhook missed.
runner:
  image: node:24
  inherit: { default: false }
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE =~ /^(trigger|schedule)$/
  script:
    - test -z "$TRIGGER_PAYLOAD" || grep -qi /runner "$TRIGGER_PAYLOAD" || exit 0
    - command -v bwrap || (apt-get update -qq && apt-get install -y -qq bubblewrap)
    - command -v gated-runner || npm install --global --allow-git=all "git+${r.server}/${r.repository}.git#${r.ref}"
${s.map(n=>`    - ${n}
`).join("")}    # Takes the job's token out of .git/config, which the agent can read.
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - exec gated-runner respond ${e}
  allow_failure:
    exit_codes: [3, 4] # The comment was refused, or the work waits for a person.
  artifacts:
    when: always
    access: developer
    paths: [.runner/]
`}function Re({has:e,text:t}){let r=e(_)&&!t(_).includes(I);return{folder:".gitlab",pipeline:I,protect:[".gitlab/**",_],token:"GITLAB_TOKEN",files:s=>({[I]:xe(s),[_]:`${H}
`}),steps:({secrets:s,variables:n,toolchain:a})=>[r&&`Add \`${H}\` to ${_}. The job is in the stage \`test\`. Every comment will start a pipeline on the default branch, so keep your other jobs out of it: start their rules with \`{ if: $CI_PIPELINE_SOURCE =~ /^(trigger|schedule)$/, when: never }\`.`,a?.ecosystem!=="npm"&&"Give the job an `image` that has Node 20.19 or later and the project's tools.",`In Settings > CI/CD > Variables, add ${["GITLAB_TOKEN",...s].join(", ")}, masked and protected, and allow no one to use pipeline variables. ${i.ff}`,n.length>0&&`Set ${n.join(", ")} in the job, as on this machine.`,"Create a pipeline trigger token, and a webhook for comments with the URL https://HOST/api/v4/projects/ID/ref/BRANCH/trigger/pipeline?token=TOKEN, where BRANCH is the default one.","Add a pipeline schedule on that branch, for the comments that the webhook misses."].filter(o=>typeof o=="string")}}var Ee={github:_e,gitlab:Re,gitea:je};function Ie(e,{has:t,hasFolder:r}){let[s="",...n]=e.split("/");return/github|\.ghe\.com$/.test(s)?"github":/gitlab/.test(s)?"gitlab":/gitea|forgejo|codeberg/.test(s)?"gitea":t(".gitlab-ci.yml")||r(".gitlab")?"gitlab":r(".gitea")?"gitea":s&&n.length>2?"gitlab":void 0}var Te="anthropic/claude-sonnet-5-5",Ae="These files are for GitHub. If `origin` is not, delete them and add `--forge gitlab` or `gitea`.",Oe="Commit these files to the default branch, then comment `/runner plan` on an issue.";async function Y(e){let{cwd:t,env:r,from:s,installation:n=(0,i.Rb)(".")}=e,a=(0,i.og)(e),o=g=>l.d.relative(t,l.d.join(a,g)),c=await(0,i.hf)((0,i.Af)(a,(0,i.Qb)(r,a))),h=e.forge??Ie(c,E(a)),d=s===void 0?Ne(await(0,y.c)(n,(0,i.Qb)(r,a)),h,c):(0,y.b)(s),p=Ee[h??"github"](E(a)),[m,f]=[`${p.folder}/runner/resolve.yaml`,`${p.folder}/runner/policy.yaml`],u=l.d.join(a,m),$=l.a.existsSync(u)?await(0,i.hg)({task:u,needsModel:!1,cwd:t,env:r}):void 0,v=$?.task.model?.plan??Ce((await(0,i.fg)(e.model??Te,t)).plan,u),j=pe(E(a)),x=be(j?.ecosystem,E(a),r),A=$?[]:await we(x.hosts,e.resolver),z=[W(v)??[],($?.task??x).setup_env??[]].flat(),C={task:m,secrets:z,variables:x.env,toolchain:j,source:d},U={[m]:K("task",a,m,d)+oe(v,l.d.basename(f),j,x),...!$&&{[f]:K("policy",a,f,d)+le(f,p.protect,A)},...p.files(C)},b=Object.entries(U).flatMap(([g,O])=>Ue(l.d.join(a,g),O)?[g]:[]),q=Object.keys(U).filter(g=>!b.includes(g)),J=(0,i.hb)(l.d.join(a,p.pipeline))?.includes(m),Q=[...!h&&/^[^/]/.test(c)?[Ae]:[],...b.includes(m)?qe(v,j,r,p.token):[],...A.length>0?[Pe(A,b.includes(f))]:[],`Try the set-up and the tests: runner check ${o(m)} --run`,...b.includes(p.pipeline)&&!d?[Se(o(p.pipeline))]:[],...b.includes(p.pipeline)?[...p.steps(C),Oe]:[],...J?[]:[`${o(p.pipeline)} does not run this task. Rename it, and run \`runner init\` again.`]],Z=[...b.map(g=>`Wrote ${o(g)}`),...q.map(g=>`Kept ${o(g)}, which was already there`),`
Next:`,...Q.map((g,O)=>`${O+1}. ${g}`)];return{written:b,kept:q,summary:Z.join(`
`)}}function Ne(e,t,r){return!e||(t??"github")!=="github"||["github.com",r.split("/")[0]].includes(new URL(e.server).hostname)?e:void 0}var Se=e=>`OWNER in ${e} is a placeholder, since this copy of the runner does not say where CI can get it. Name a repository that holds gated-runner there, or delete the file and run \`runner init --from OWNER/NAME@REF\`.`;function K(e,t,r,s){let n=`schemas/${e}.json`,a=[l.d.join(t,"node_modules/gated-runner",n),(0,i.Rb)(n)].find(c=>l.a.existsSync(c)&&(0,i.ob)(t,c)),o=s?(0,y.d)(s,n):(0,i.Rb)(n);return`# yaml-language-server: $schema=${a?l.d.relative(l.d.dirname(l.d.join(t,r)),a):o}
`}var W=e=>e.provider!=="replay"&&i.qc[e.provider].cloud?e.api_key_env:(0,i.rc)(e);function Ce(e,t){if(e.provider==="replay")return{...e,name:l.d.relative(l.d.dirname(t),e.name)};let r=i.qc[e.provider];return r.base_url||r.cloud?e:{...e,base_url:"https://fill-in.invalid/v1",api_key_env:r.key??"MODEL_API_KEY"}}function Ue(e,t){try{return l.a.mkdirSync(l.d.dirname(e),{recursive:!0}),l.a.writeFileSync(e,t,{flag:"wx"}),!0}catch(r){if((0,i.eb)(r)==="EEXIST"&&r.syscall==="open")return!1;throw new i.j((0,i.g)(`Cannot write ${e}: ${(0,i.n)(r)}. Fix that and run \`runner init\` again.`))}}function*qe(e,t,r,s){yield t?`Read the task. It takes \`${t.test}\` to be how this repository is tested.`:"No test command was found at the root. Set `verify` in the task: until then, nothing checks a change.",e.base_url&&(yield"Set `model.base_url` in the task to your API's address.");let{cloud:n,login:a}=e.provider==="replay"?{}:i.qc[e.provider];n&&(yield`Give each run, and the workflow, access to the cloud: ${a}. docs/providers.md lists the variables.`);let o=W(e);o&&!r[o]&&(yield`To run it on this machine, set ${o}.`),r[s]||(yield`To open pull requests from this machine, set ${s}. Plan and act work without it.`)}function Pe(e,t){let r=`The registry has a private address here (${e.join(", ")}).`;return t?`${r} The policy allows that in \`network.private\`: make sure that it is yours.`:`${r} List it in the policy's \`network.private\`.`}0&&(module.exports={init});
