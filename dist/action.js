import './chunks/action.6QTEZ32N.cjs';
