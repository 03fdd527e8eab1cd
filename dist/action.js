import './chunks/action.R5AG4CYO.cjs';
