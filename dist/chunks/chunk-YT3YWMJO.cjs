"use strict";var l=Object.defineProperty;var h=Object.getOwnPropertyDescriptor;var g=Object.getOwnPropertyNames;var c=Object.prototype.hasOwnProperty;var v=(a,t)=>{for(var e in t)l(a,e,{get:t[e],enumerable:!0})},j=(a,t,e,r)=>{if(t&&typeof t=="object"||typeof t=="function")for(let s of g(t))!c.call(a,s)&&s!==e&&l(a,s,{get:()=>t[s],enumerable:!(r=h(t,s))||r.enumerable});return a};var y=a=>j(l({},"__esModule",{value:!0}),a);var w={};v(w,{a:()=>n,b:()=>$,c:()=>p,d:()=>u,e:()=>d,f:()=>i,g:()=>f});module.exports=y(w);var m=require("./chunk-HWVMXFL2.cjs"),o=require("./chunk-HGKZC7QZ.cjs"),n=a=>a.filter(Boolean).join(`

`);function $(a,t){let e=n(t);return e&&`### ${a}

${e}`}var p=(a,t,e=!1)=>`<details${e?" open":""}><summary>${a}</summary>

${t}

</details>`,u=a=>(0,o.Ud)((0,m.a)(a,160)),d=a=>/^https?:\/\/[\w.:/#%~-]+$/.test(a)?`<${a}>`:(0,o.Wd)(a),b=20;function i(a,t,e){let r=a.slice(0,b);for(;r.length>0&&e(r).length>t;)r.pop();let s=a.length-r.length;return n([r.length>0&&e(r),s>0&&`\u2026and ${s} more, in the audit trail.`])}var f=(a,t)=>i(a,t,e=>e.map(r=>`- ${r}`).join(`
`));0&&(module.exports={a,b,c,d,e,f,g});
